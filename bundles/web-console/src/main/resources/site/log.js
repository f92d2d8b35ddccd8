// Follows a VM's log. Each piece has an offset, from which the log is taken up again after any break.
import { Refusal, stream } from "./api.js";
import { size } from "./format.js";
import { logView } from "./log-view.js";

const FIRST_LINES = 1000;
const RETRY_MS = 1000;
const LONGEST_RETRY_MS = 15_000;
const BYTES_PER_PAUSE_MS = 20_000;
/* eslint-disable no-control-regex */
const ESCAPE = /\x1b\[[0-9;?]*[A-Za-z]/g;
const UNFINISHED_ESCAPE = /\x1b(\[[0-9;?]{0,32})?$/;

/** Returns a function from a stream's bytes to text without colours. A letter or a colour may span two pieces. */
function plainText() {
  const decoder = new TextDecoder();
  let held = "";
  return (bytes) => {
    const text = held + decoder.decode(bytes, { stream: true });
    held = text.match(UNFINISHED_ESCAPE)?.[0] ?? "";
    return text.slice(0, text.length - held.length).replace(ESCAPE, "");
  };
}

function fromBase64(data) {
  const letters = atob(data);
  return new Uint8Array(letters.length).map((_, at) => letters.charCodeAt(at));
}

/** Returns the function that ends it. */
export function followLog(vm, place) {
  const view = logView(place, `Earlier output is not shown. "ramet logs ${vm.name}" prints all that is kept.`);
  const decode = { stdout: plainText(), stderr: plainText() };
  let offset = null;
  let isBroken = false;
  let isEnded = false;
  let request;

  async function take(piece) {
    if (piece.dropped_bytes) view.mark(`${size(piece.dropped_bytes)} are missing here: the log had already dropped them.`);
    if (piece.data) {
      const bytes = fromBase64(piece.data);
      if (offset === null && piece.offset > bytes.length) view.markBeginning();
      await view.add(decode[piece.stream](bytes));
    }
    offset = piece.offset ?? offset;
    isBroken = false;
  }

  async function read() {
    request = new AbortController();
    const from = offset === null ? `tail=${FIRST_LINES}` : `offset=${offset}`;
    try {
      for await (const piece of stream("GET", `vms/${vm.id}/logs?follow=true&${from}`, { signal: request.signal })) await take(piece);
    } catch (failure) {
      if (request.signal.aborted || isBroken) return;
      isBroken = true;
      view.mark(
        `The log was cut here: ${failure instanceof Refusal ? failure.message : "the connection was lost"}. It carries on when it can.`,
      );
    }
  }

  // A stream also ends when the workload exits, which may then be started again.
  async function keepReading() {
    while (!isEnded) {
      if (!document.hidden) await read();
      // The daemon reads a log from its beginning to find an offset, so a long one is asked for less often.
      const pauseMs = Math.min(RETRY_MS + (offset ?? 0) / BYTES_PER_PAUSE_MS, LONGEST_RETRY_MS);
      await new Promise((resolve) => setTimeout(resolve, pauseMs));
    }
  }

  // All tabs share the browser's six connections, so one that is not looked at gives up its own.
  const leave = () => request?.abort();
  document.addEventListener("visibilitychange", leave);
  keepReading();
  return () => {
    isEnded = true;
    document.removeEventListener("visibilitychange", leave);
    leave();
    view.close();
  };
}
