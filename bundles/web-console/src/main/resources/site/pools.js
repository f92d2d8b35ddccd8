// The pools that were asked for.
import { perform } from "./activity.js";
import { change } from "./api.js";
import { button, buttons, byId, note, row, update } from "./dom.js";
import { ask, field } from "./question.js";
import { split } from "./words.js";

export async function setPool(snapshot, count = 2) {
  const answer = await ask(
    "Set",
    `Keep clones of ${snapshot} ready?`,
    field("How many", { name: "count", type: "number", min: 1, max: 1000, value: count, required: true }),
    field("Warm command", { name: "command", placeholder: "By default the health check" }),
  );
  if (!answer) return;
  perform(`Filling the pool of ${snapshot} to ${answer.count}`, async () => {
    const words = split(answer.command);
    await change("PUT", `pools/${snapshot}`, { count: Number(answer.count), warm_command: words.length ? words : undefined });
    return `Filled the pool of ${snapshot}`;
  });
}

const end = (snapshot) =>
  perform(`Ending the pool of ${snapshot}`, () => change("DELETE", `pools/${snapshot}`).then(() => `Ended the pool of ${snapshot}`));

const poolRow = ({ snapshot, count, ready, hits, misses, error }) =>
  row(
    snapshot,
    [snapshot, error && note(error)],
    `${ready} of ${count} ready`,
    `${hits} hit, ${misses} missed`,
    buttons(
      button("Change", `the pool of ${snapshot}`, () => setPool(snapshot, count)),
      button("End", `the pool of ${snapshot}`, () => end(snapshot)),
    ),
  );

export const drawPools = ({ pools }) => update(byId("pools"), pools.map(poolRow));
