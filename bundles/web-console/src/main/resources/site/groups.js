// Groups and their snapshots.
import { perform } from "./activity.js";
import { change } from "./api.js";
import { button, buttons, byId, note, row, update } from "./dom.js";
import { removeSnapshot } from "./family.js";
import { size, status } from "./format.js";
import { ask, field } from "./question.js";

async function snapshot(group) {
  const answer = await ask("Snapshot", `Snapshot all VMs of ${group}?`, field("Tag", { name: "tag", required: true }));
  if (!answer) return;
  perform(
    `Snapshotting the group ${group}`,
    async () => `Took ${(await change("POST", "group-snapshots", { group, tag: answer.tag })).name}`,
  );
}

async function reset({ name, snapshot }) {
  if (!(await ask("Reset", `Put ${name} back to ${snapshot ?? "its newest snapshot"}? What its VMs have written since is lost.`))) return;
  perform(`Resetting the group ${name}`, () => change("POST", `groups/${name}/reset`, {}).then(() => `Reset ${name}`));
}

async function remove(name) {
  const answer = await ask(
    "Remove",
    `Remove the group ${name} with its VMs?`,
    field("Its volumes too", { name: "volumes", type: "checkbox" }),
  );
  if (!answer) return;
  perform(`Removing the group ${name}`, () =>
    change("DELETE", `groups/${name}?volumes=${"volumes" in answer}`).then(() => `Removed ${name}`),
  );
}

const copy = (snapshot) => perform(`Copying ${snapshot}`, async () => `Copied as ${(await change("POST", "groups", { snapshot })).name}`);

function groupRow(group, { groupSnapshots }) {
  const { name, vms } = group;
  const canReset = groupSnapshots.some((one) => one.name === group.snapshot || one.group === name);
  return row(
    name,
    [name, group.snapshot && note(`copy of ${group.snapshot}`)],
    status(group),
    `${vms.filter((vm) => vm.status === "running").length} of ${vms.length} running`,
    buttons(
      button("Snapshot", `the group ${name}`, () => snapshot(name)),
      canReset && button("Reset", `the group ${name}`, () => reset(group)),
      button("Remove", `the group ${name}`, () => remove(name)),
    ),
  );
}

const snapshotRow = ({ name, group, services, disk_bytes }, { groups }) =>
  row(
    `snapshot ${name}`,
    [name, note(`taken of ${group}: ${services.join(", ")}`)],
    "snapshot",
    size(disk_bytes),
    buttons(
      button("Copy", name, () => copy(name)),
      button("Remove", `the snapshot ${name}`, () =>
        removeSnapshot(
          "group-snapshots",
          name,
          groups.some((one) => one.snapshot === name),
        ),
      ),
    ),
  );

export const drawGroups = (state) =>
  update(byId("groups"), [
    ...state.groups.map((one) => groupRow(one, state)),
    ...state.groupSnapshots.map((one) => snapshotRow(one, state)),
  ]);
