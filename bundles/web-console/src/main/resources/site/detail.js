// The chosen VM: its facts, plots and buttons, with its log or its terminal.
import { byId, element, update } from "./dom.js";
import { port, status } from "./format.js";
import { followLog } from "./log.js";
import { plot } from "./plots.js";
import { chosenName } from "./selection.js";
import { hasShell, hasTerminal, showTerminal, startShell } from "./terminals.js";
import { usageHistory } from "./usage.js";
import { vmButtons } from "./vm-actions.js";
import { join } from "./words.js";

const plots = [
  plot(byId("cpu"), "CPU, % of a core", (sample) => sample.percent),
  plot(byId("memory"), "Host memory, MiB", (sample) => sample.bytes / 2 ** 20),
];
/** The ids of the VMs that were left with their terminal in front. */
const inTerminal = new Set();
let followed = null;

function facts(vm) {
  return [
    ["Image", vm.image],
    ["Command", join(vm.command)],
    ["Machine", `${vm.cpus} CPU, ${vm.memory_mib} MiB, ${vm.hypervisor}, ${vm.accelerator}`],
    ["Ports", vm.ports.map(port).join(", ")],
    [
      "Labels",
      Object.entries(vm.labels)
        .map((pair) => pair.join("="))
        .join(", "),
    ],
    ["Expires", vm.expires && new Date(vm.expires).toLocaleString()],
    ["Error", vm.error],
  ].flatMap(([term, text]) => (text ? [element("dt", { key: term }, term), element("dd", { key: term }, text)] : []));
}

function drawStreams(vm) {
  const isTerminal = inTerminal.has(vm.id);
  const runs = vm.status === "running";
  byId("show-log").ariaPressed = !isTerminal;
  byId("show-terminal").ariaPressed = isTerminal;
  byId("show-terminal").hidden = !runs && !hasTerminal(vm.id);
  byId("new-shell").hidden = !isTerminal || !runs || hasShell(vm.id);
  byId("leave-hint").hidden = !isTerminal;
  byId("log").classList.toggle("behind", isTerminal);

  const openTerminal = (isNew) => {
    if (isNew) startShell(vm);
    inTerminal.add(vm.id);
    drawStreams(vm)?.focus();
  };
  byId("show-terminal").onclick = () => openTerminal(!hasTerminal(vm.id));
  byId("new-shell").onclick = () => openTerminal(true);
  byId("show-log").onclick = () => {
    inTerminal.delete(vm.id);
    drawStreams(vm);
  };
  return showTerminal(isTerminal ? vm.id : null);
}

export function drawDetail(state) {
  const vm = state.vms.find(({ name }) => name === chosenName());
  byId("detail").hidden = !vm;
  byId("no-detail").hidden = Boolean(vm);
  if (followed?.id !== vm?.id) {
    followed?.end();
    followed = vm && { id: vm.id, end: followLog(vm, byId("log")) };
  }
  if (!vm) return;
  update(byId("title"), [element("span", {}, vm.name)]);
  update(byId("status"), [status(vm)]);
  update(byId("actions"), vmButtons(vm, state));
  update(byId("facts"), facts(vm));
  plots.forEach((draw) => draw(usageHistory(vm.id)));
  drawStreams(vm);
}

/** In a narrow window the detail lies below the lists. */
export function revealDetail() {
  byId("detail").scrollIntoView({ block: "start" });
  byId("title").focus({ preventScroll: true });
}
