// The list of VMs.
import { byId, element, note, row, update } from "./dom.js";
import { port, size, status } from "./format.js";
import { link } from "./selection.js";
import { hasShell } from "./terminals.js";
import { latestUsage } from "./usage.js";

function origin(vm, state) {
  if (vm.snapshot === null) return vm.image;
  const isReplaced = state.snapshots.some(({ name, id }) => name === vm.snapshot && id !== vm.snapshot_id);
  return `clone of ${isReplaced ? "an earlier " : ""}${vm.snapshot}`;
}

function vmRow(vm, state) {
  const usage = latestUsage(vm.id);
  return row(
    vm.id,
    [link(vm), hasShell(vm.id) && element("mark", {}, "shell"), note(origin(vm, state))],
    status(vm),
    vm.ports.map((one) => element("code", {}, port(one))),
    Number.isFinite(usage?.percent) ? `${Math.round(usage.percent)}%` : null,
    usage ? size(usage.bytes) : null,
  );
}

export const drawVms = (state) =>
  update(
    byId("vms"),
    state.vms.map((vm) => vmRow(vm, state)),
  );
