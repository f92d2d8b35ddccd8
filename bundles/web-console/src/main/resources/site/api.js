// The HTTP API. A browser keeps six connections to a server: one polls, one follows a log, and the rest are shared out here.
const token = new URLSearchParams(location.search).get("token");
const READ_TIMEOUT_MS = 60_000;
const inTurnWithChanges = turns(2);
const inTurnWithPulls = turns(2);

/** What the daemon has said, as against a connection that has failed. */
export class Refusal extends Error {
  constructor({ kind, message }) {
    super(message);
    this.kind = kind;
  }
}

/** Returns a function that runs its work once fewer than `free` others are running. */
function turns(free) {
  const waiting = new Set();
  return async (work, signal) => {
    while (free === 0) {
      await new Promise((resolve) => {
        waiting.add(resolve);
        signal?.addEventListener("abort", resolve);
      });
      signal?.throwIfAborted();
    }
    free--;
    try {
      return await work();
    } finally {
      free++;
      waiting.forEach((resolve) => resolve());
      waiting.clear();
    }
  };
}

async function send(method, path, { body, accept = "application/json", signal } = {}) {
  const headers = { Authorization: `Bearer ${token}`, Accept: accept };
  if (body) headers["Content-Type"] = "application/json";
  // A browser sends a request again by itself when a connection that it had kept turns out to be closed.
  if (method === "POST") headers["Idempotency-Key"] = crypto.randomUUID();
  const answer = await fetch(`v1/${path}`, { method, headers, signal, body: body && JSON.stringify(body) });
  if (answer.ok) return answer;
  const failure = await answer.json().catch(() => null);
  throw new Refusal(failure?.error ?? { kind: "failed", message: `the answer had status ${answer.status}` });
}

/** The items of all of a list's pages. */
export async function list(path, query = {}) {
  const items = [];
  for (let page = { next: "" }; page.next !== null; items.push(...page.items)) {
    const parameters = new URLSearchParams({ ...query, limit: 1000, ...(page.next && { after: page.next }) });
    page = await (await send("GET", `${path}?${parameters}`, { signal: AbortSignal.timeout(READ_TIMEOUT_MS) })).json();
  }
  return items;
}

/** The objects of a stream. One that is an error is thrown. */
export async function* stream(method, path, options) {
  const answer = await send(method, path, { ...options, accept: "application/x-ndjson" });
  const reader = answer.body.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = "";
  for (let piece = await reader.read(); !piece.done; piece = await reader.read()) {
    const lines = (unfinished + piece.value).split("\n");
    unfinished = lines.pop();
    for (const line of lines.filter(Boolean)) {
      const object = JSON.parse(line);
      // A VM has an "error" too, which is text.
      if (object.error?.kind) throw new Refusal(object.error);
      yield object;
    }
  }
}

export const change = (method, path, body) =>
  inTurnWithChanges(async () => {
    const answer = await send(method, path, { body });
    return answer.status === 204 ? null : answer.json();
  });

/** Makes what may need a pull, and passes each line of progress to `report`. The signal cancels the daemon's work too. */
export const create = (path, body, { report, signal }) =>
  inTurnWithPulls(async () => {
    for await (const line of stream("POST", path, { body, signal })) {
      if (line.result) return line.result;
      report(line);
    }
    throw new TypeError("the stream ended without a result");
  }, signal);

export function openSocket(path, query) {
  const address = new URL(`v1/${path}?${new URLSearchParams({ ...query, token })}`, location.href);
  address.protocol = address.protocol.replace("http", "ws");
  return new WebSocket(address);
}
