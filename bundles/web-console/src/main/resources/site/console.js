// The page: draws each state of the daemon.
import { drawDetail, revealDetail } from "./detail.js";
import { drawFamily } from "./family.js";
import { handleForms, suggestImages } from "./forms.js";
import { drawGroups } from "./groups.js";
import { drawPools } from "./pools.js";
import { onChoice } from "./selection.js";
import { watch } from "./state.js";
import { discardTerminalsOfRemoved } from "./terminals.js";
import { recordUsage } from "./usage.js";
import { drawVms } from "./vms.js";

let latest = null;

const draw = () => [drawVms, drawFamily, drawPools, drawGroups, drawDetail, suggestImages].forEach((part) => part(latest));

/** A clone can be done before the second click of a double click, or before a held key repeats. */
function ignoreRepeat(event) {
  const isRepeat = event.type === "click" ? event.detail > 1 : event.repeat && event.key === "Enter";
  if (isRepeat && event.target.closest("button, form")) {
    event.preventDefault();
    event.stopPropagation();
  }
}

for (const type of ["click", "keydown"]) addEventListener(type, ignoreRepeat, { capture: true });
handleForms();
onChoice(() => {
  if (!latest) return;
  draw();
  revealDetail();
});
watch((state) => {
  const isFirst = !latest;
  latest = state;
  recordUsage(state);
  discardTerminalsOfRemoved(state);
  draw();
  if (isFirst) revealDetail();
});
