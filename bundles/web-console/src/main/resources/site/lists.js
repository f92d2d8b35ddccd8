import { button, byId, element, mebibytes, row, update } from "./dom.js";
import { cpuPercent } from "./plots.js";

const link = (vm) => button(vm.name, "choose", vm.id, "link");

function status(vm) {
  const detail = vm.health ?? vm.exit_code;
  return detail === null ? vm.status : `${vm.status} (${detail})`;
}

function vmRow({ info, memory_bytes }, chosen) {
  const percent = cpuPercent(info.id);
  const made = row(
    link(info),
    status(info),
    info.snapshot ?? info.image,
    info.ports.map((port) => `${port.host_port} → ${port.guest_port}`).join(", "),
    percent === null ? "" : `${Math.round(percent)}%`,
    info.pid ? mebibytes(memory_bytes) : "",
  );
  made.className = info.id === chosen ? "chosen" : "";
  return made;
}

/** A name may have been given again, so a parent must also be older than its child. */
function family(state) {
  const shown = state.snapshots.filter((snapshot) => snapshot.image !== "*");
  const named = new Map(shown.map((snapshot) => [snapshot.name, snapshot]));
  const isOlder = (parent, child) => Date.parse(parent?.created) < Date.parse(child.created);
  const children = Map.groupBy(shown, (one) => (isOlder(named.get(one.parent), one) ? one.parent : null));
  const clones = Map.groupBy(state.vms, (vm) => vm.info.snapshot);
  const branch = (snapshot) =>
    element(
      "li",
      {},
      element("b", {}, snapshot.name),
      element("small", {}, `${snapshot.kind}, ${mebibytes(snapshot.disk_bytes)}`),
      button("Clone", "clone", snapshot.name),
      element(
        "ul",
        {},
        ...(clones.get(snapshot.name) ?? []).map((vm) => element("li", {}, link(vm.info))),
        ...(children.get(snapshot.name) ?? []).map(branch),
      ),
    );
  return (children.get(null) ?? []).map(branch);
}

function groupRow(group) {
  const running = group.vms.filter((vm) => vm.status === "running").length;
  return row(group.name, group.status, `${running} of ${group.vms.length}`, group.snapshot ?? "");
}

const poolRow = (pool) =>
  row(pool.snapshot ?? pool.image, pool.kind, pool.error ?? `${pool.ready} of ${pool.count}`, pool.hits, pool.misses);

export function drawLists(state, chosen) {
  update(byId("vms"), state.vms.map((vm) => vmRow(vm, chosen)));
  update(byId("family"), family(state));
  update(byId("groups"), state.groups.map(groupRow));
  update(byId("pools"), state.pools.map(poolRow));
  update(byId("images"), state.images.map((value) => element("option", { value })));
}
