// Work under way and how it ended. Each piece has a line of its own, so that none overwrites another's error.
import { button, byId, element, note, update } from "./dom.js";
import { size } from "./format.js";
import { refreshSoon } from "./state.js";

const SUCCESS_SHOWN_MS = 6000;
const underWay = new Set();

function show(line, className, text, ...more) {
  line.className = className;
  update(line, [element("p", { role: className === "failed" ? "alert" : "status" }, text), ...more]);
}

function progress({ notice, task, done_bytes, total_bytes }) {
  const bar = element("progress", { ariaLabel: "Progress", ...(task && { max: total_bytes, value: done_bytes }) });
  const text = task ? `${task}: ${size(done_bytes)} of ${size(total_bytes)}` : notice;
  return [bar, text && note(text)];
}

/** `fetch` throws a TypeError when its connection fails. */
const explain = (failure) => (failure instanceof TypeError ? "the connection to the daemon was lost" : failure.message);

/**
 * Runs `work`, which returns the words for its success, unless work with the same key is under way. Returns whether it
 * succeeded. `work` gets `report`, for the API's lines of progress, and the `signal` of the Cancel button.
 */
export async function perform(title, work, { key = title, canCancel = false } = {}) {
  if (underWay.has(key)) return false;
  underWay.add(key);
  const line = byId("activity").appendChild(element("li", {}));
  const cancel = new AbortController();
  const report = (step) =>
    show(line, "working", `${title}…`, canCancel && button("Cancel", title, () => cancel.abort()), ...progress(step));
  const end = (text) => {
    show(line, "done", text);
    setTimeout(() => line.remove(), SUCCESS_SHOWN_MS);
  };
  report({});
  reveal(line);
  try {
    end(await work({ report, signal: cancel.signal }));
    return true;
  } catch (failure) {
    if (cancel.signal.aborted) {
      end(`${title} was cancelled`);
    } else {
      show(
        line,
        "failed",
        `${title} failed: ${explain(failure)}`,
        button("Dismiss", "this error", () => line.remove()),
      );
      reveal(line);
    }
    return false;
  } finally {
    underWay.delete(key);
    refreshSoon();
  }
}

/** Scrolls only the list, which is always in view. */
function reveal(line) {
  line.parentNode.scrollTop = line.offsetTop;
}
