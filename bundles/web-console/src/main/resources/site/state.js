// Polls the daemon's lists, and says so when the daemon is gone or hangs.
import { list, Refusal } from "./api.js";
import { byId } from "./dom.js";

const INTERVAL_MS = 1000;
const PATIENCE_MS = 6000;
const ABSENCE_MS = 30_000;

let groupsAbsentUntilMs = 0;
let isWanted = false;
let wake = () => {};

/** For after a change, which should not wait for the next round to be seen. */
export function refreshSoon() {
  isWanted = true;
  wake();
}

function complain(text) {
  if (byId("offline").textContent !== text) byId("offline").textContent = text;
  document.body.classList.toggle("stale", text !== "");
}

/** A daemon that hangs keeps its connections, so only the time tells. */
function listOrComplain(path, query) {
  const since = new Date().toLocaleTimeString();
  const timer = setTimeout(
    complain,
    PATIENCE_MS,
    `The daemon hangs: it has not answered since ${since}. What is shown may be out of date.`,
  );
  return list(path, query).finally(() => clearTimeout(timer));
}

/** Groups come from a bundle that may have been stopped. The daemon waits 5 s for it, which must not slow every round. */
async function listOfGroups(path) {
  try {
    return performance.now() < groupsAbsentUntilMs ? [] : await listOrComplain(path);
  } catch (failure) {
    if (failure.kind !== "unavailable") throw failure;
    groupsAbsentUntilMs = performance.now() + ABSENCE_MS;
    return [];
  }
}

/** One list at a time, to take one connection. VMs come first, so that no clone is seen before its snapshot. */
const read = async () => ({
  vms: await listOrComplain("vms", { usage: true }),
  measuredMs: performance.now(),
  snapshots: await listOrComplain("snapshots"),
  pools: await listOrComplain("pools"),
  groups: await listOfGroups("groups"),
  groupSnapshots: await listOfGroups("group-snapshots"),
  images: await listOrComplain("images"),
});

function explain(failure) {
  if (failure.kind === "unauthorized") return 'The token is no longer valid. Open the URL that "ramet serve" prints.';
  if (failure instanceof Refusal) return `The daemon refuses: ${failure.message}`;
  return "The daemon does not answer. What is shown may be out of date.";
}

export async function watch(onState) {
  while (true) {
    isWanted = false;
    const state = await read().catch((failure) => complain(explain(failure)));
    if (state) {
      complain("");
      onState(state);
    }
    await new Promise((resolve) => {
      wake = resolve;
      setTimeout(resolve, isWanted ? 0 : INTERVAL_MS);
    });
  }
}
