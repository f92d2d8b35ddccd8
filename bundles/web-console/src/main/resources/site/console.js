import { ask } from "./daemon.js";
import { byId, element, update } from "./dom.js";
import { drawLists } from "./lists.js";
import { plot, record } from "./plots.js";
import { showLogs, showTerminal } from "./streams.js";

const REFRESH_MS = 1000;
const DONE = { run: "Started", start: "Started", stop: "Stopped", remove: "Removed", snapshot: "Took", clone: "Cloned as" };

const plots = [plot(byId("cpu"), "CPU, % of a core", "percent"), plot(byId("memory"), "Host memory, MiB", "mebibytes")];
let state = null;
let chosen = null;
let followedStart = null;
let endStream = () => {};

function showStream(kind) {
  endStream();
  for (const each of ["logs", "terminal"]) {
    byId(each).hidden = each !== kind;
    byId(`show-${each}`).ariaPressed = each === kind;
  }
  endStream = (kind === "logs" ? showLogs : showTerminal)(byId(kind), chosen);
}

function drawDetail(vm) {
  const running = vm.pid !== null;
  const facts = [
    ["Command", vm.command.join(" ")],
    ["Machine", `${vm.cpus} CPU, ${vm.memory_mib} MiB, ${vm.hypervisor}, ${vm.accelerator}`],
    ["Labels", Object.entries(vm.labels).map((pair) => pair.join("=")).join(", ")],
    ["Error", vm.error],
  ].filter(([, text]) => text);
  byId("title").textContent = vm.name;
  update(byId("facts"), facts.flatMap(([term, text]) => [element("dt", {}, term), element("dd", {}, text)]));
  for (const id of ["snapshot", "stop", "show-terminal"]) byId(id).hidden = !running;
  for (const id of ["start", "remove"]) byId(id).hidden = running;
  plots.forEach((draw) => draw(vm.id));
  if (followedStart !== `${vm.id} ${vm.started}`) {
    followedStart = `${vm.id} ${vm.started}`;
    showStream("logs");
  }
}

function draw() {
  const vm = state.vms.find((one) => one.info.id === chosen);
  drawLists(state, chosen);
  byId("detail").hidden = !vm;
  if (vm) drawDetail(vm.info);
}

async function refresh() {
  try {
    state = await ask("state");
    record(state);
    draw();
    byId("offline").hidden = true;
  } catch (failure) {
    Object.assign(byId("offline"), { hidden: false, textContent: `The daemon does not answer: ${failure.message}` });
  }
  setTimeout(refresh, REFRESH_MS);
}

async function act(action, fields) {
  const say = (textContent, className = "") => Object.assign(byId("notice"), { textContent, className });
  say("Working…");
  try {
    say(`${DONE[action]} ${(await ask(action, fields)).name}`);
    return true;
  } catch (failure) {
    say(failure.message, "failed");
    return false;
  }
}

for (const action of ["run", "snapshot"]) {
  byId(action).onsubmit = async (event) => {
    event.preventDefault();
    const fields = { subject: chosen, ...Object.fromEntries(new FormData(event.target)) };
    if (await act(action, fields)) event.target.reset();
  };
}
for (const action of ["start", "stop"]) byId(action).onclick = () => act(action, { subject: chosen });
byId("remove").onclick = () => confirm(`Delete ${byId("title").textContent} and its disk?`) && act("remove", { subject: chosen });
for (const kind of ["logs", "terminal"]) byId(`show-${kind}`).onclick = () => showStream(kind);
document.onclick = ({ target }) => {
  const { action, subject } = target.dataset;
  if (action === "choose") {
    chosen = subject;
    draw();
  } else if (action) {
    act(action, { subject });
  }
};
refresh();
