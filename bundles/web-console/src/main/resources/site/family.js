// The tree of snapshots and their clones. It goes by ids, since a tag can be given again.
import { perform } from "./activity.js";
import { change } from "./api.js";
import { button, buttons, byId, element, note, update } from "./dom.js";
import { size } from "./format.js";
import { setPool } from "./pools.js";
import { ask } from "./question.js";
import { link } from "./selection.js";

const clone = ({ name }) => perform(`Cloning ${name}`, async () => `Cloned as ${(await change("POST", "vms", { snapshot: name })).name}`);

/** Of a VM or of a group. It is forced only if the user has been told of its clones. */
export async function removeSnapshot(collection, name, force) {
  if (!(await ask("Remove", `Remove the snapshot ${name}?${force ? " Its clones stay, but can no longer be reset to it." : ""}`))) return;
  perform(`Removing the snapshot ${name}`, () => change("DELETE", `${collection}/${name}?force=${force}`).then(() => `Removed ${name}`));
}

/** A VM that is younger than the snapshot has only taken over the name. */
function source(snapshot, vms) {
  if (snapshot.source === null) return [];
  const vm = vms.find(({ name, created }) => name === snapshot.source && Date.parse(created) <= Date.parse(snapshot.created));
  return ["taken of ", vm ? link(vm) : snapshot.source, " · "];
}

export function drawFamily({ snapshots, vms, pools }) {
  const ids = new Set(snapshots.map(({ id }) => id));
  const children = Map.groupBy(snapshots, ({ parent_id }) => (ids.has(parent_id) ? parent_id : null));
  const clonesOf = Map.groupBy(vms, (vm) => vm.snapshot_id);

  function branch(snapshot) {
    const { id, name } = snapshot;
    const clones = clonesOf.get(id) ?? [];
    return element(
      "li",
      { key: id },
      element(
        "div",
        { className: "snapshot" },
        element("span", {}, element("b", {}, name), note(...source(snapshot, vms), `${snapshot.kind}, ${size(snapshot.disk_bytes)}`)),
        buttons(
          button("Clone", name, () => clone(snapshot)),
          button("Pool", name, () => setPool(name, pools.find((pool) => pool.snapshot === name)?.count)),
          button("Remove", `the snapshot ${name}`, () => removeSnapshot("snapshots", name, clones.length > 0)),
        ),
      ),
      element("ul", {}, ...clones.map((vm) => element("li", { key: vm.id }, link(vm))), ...(children.get(id) ?? []).map(branch)),
    );
  }
  update(byId("family"), (children.get(null) ?? []).map(branch));
}
