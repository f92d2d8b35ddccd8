// The end of a log on the page. Text is only added at its end and cut from its beginning, so that a selection stays.
import { element } from "./dom.js";

const KEPT_CHARACTERS = 200_000;
/** While some of it is selected nothing is cut, and beyond this the rest waits in the daemon. */
const HELD_CHARACTERS = 5 * KEPT_CHARACTERS;

const markOf = (text) => element("span", { className: "cut" }, text);

/** `beginning` is what stands at the top once the log's own beginning is missing. */
export function logView(place, beginning) {
  const top = Object.assign(markOf(beginning), { hidden: true });
  const lines = element("span", {});
  const pending = document.createDocumentFragment();
  let length = 0;
  let drawn = null;
  place.replaceChildren(top, lines);

  const isSelected = () => !getSelection().isCollapsed && getSelection().containsNode(lines, true);

  function cut() {
    while (length > KEPT_CHARACTERS) {
      const first = lines.firstChild;
      const lineEnd = first.data?.indexOf("\n", length - KEPT_CHARACTERS) ?? -1;
      const count = lineEnd < 0 ? first.textContent.length : lineEnd + 1;
      if (lineEnd < 0) first.remove();
      else first.deleteData(0, count);
      length -= count;
      top.hidden = false;
    }
  }

  function draw() {
    drawn = null;
    if (!lines.isConnected) return;
    const isAtEnd = place.scrollTop + place.clientHeight >= place.scrollHeight - 4;
    lines.append(pending);
    if (isSelected()) return;
    cut();
    if (isAtEnd) place.scrollTop = place.scrollHeight;
  }

  const drawSoon = () => (drawn ??= new Promise(requestAnimationFrame).then(draw));

  function append(node) {
    length += node.textContent.length;
    pending.append(node);
    drawSoon();
  }

  return {
    /** Resolves once there is room for more. */
    async add(text) {
      append(new Text(text));
      while (length > HELD_CHARACTERS && lines.isConnected) await drawSoon();
    },
    mark: (text) => append(markOf(text)),
    markBeginning: () => (top.hidden = false),
    close: () => place.replaceChildren(),
  };
}
