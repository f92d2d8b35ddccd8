// The buttons of the chosen VM. They act on its id, and so never on another VM that has taken its name.
import { perform } from "./activity.js";
import { change } from "./api.js";
import { button } from "./dom.js";
import { ask, field } from "./question.js";

const post = (vm, path, doing, done, body) =>
  perform(`${doing} ${vm.name}`, () => change("POST", `vms/${vm.id}/${path}`, body).then(() => `${done} ${vm.name}`));

async function snapshot(vm) {
  const answer = await ask("Snapshot", `Snapshot ${vm.name}?`, field("Tag", { name: "tag", placeholder: "Optional" }));
  if (!answer) return;
  perform(
    `Snapshotting ${vm.name}`,
    async () => `Took ${(await change("POST", "snapshots", { vm: vm.id, tag: answer.tag || undefined })).name}`,
  );
}

const fork = (vm) =>
  perform(`Forking ${vm.name}`, async () => `Forked as ${(await change("POST", `vms/${vm.id}/forks`, {})).items[0].name}`);

async function reset(vm) {
  if (await ask("Reset", `Put ${vm.name} back to ${vm.snapshot}? What it has written since is lost.`))
    post(vm, "reset", "Resetting", "Reset", {});
}

async function remove(vm) {
  if (!(await ask("Remove", `Remove ${vm.name} and its disk?`))) return;
  perform(`Removing ${vm.name}`, () => change("DELETE", `vms/${vm.id}`).then(() => `Removed ${vm.name}`));
}

export function vmButtons(vm, { snapshots }) {
  const runs = vm.status === "running";
  const isDown = vm.status === "exited" || vm.status === "created";
  const offer = (isOffered, verb, act) => isOffered && button(verb, vm.name, () => act(vm));
  return [
    offer(runs, "Snapshot", snapshot),
    offer(runs, "Fork", fork),
    offer(
      snapshots.some(({ id }) => id === vm.snapshot_id),
      "Reset",
      reset,
    ),
    offer(runs, "Pause", () => post(vm, "pause", "Pausing", "Paused")),
    offer(vm.status === "paused", "Unpause", () => post(vm, "unpause", "Unpausing", "Unpaused")),
    offer(!isDown, "Stop", () => post(vm, "stop", "Stopping", "Stopped")),
    offer(isDown, "Start", () => post(vm, "start", "Starting", "Started")),
    offer(isDown, "Remove", remove),
  ];
}
