// A question in a dialog. Unlike confirm(), it lets logs and terminals run on.
import { byId, element } from "./dom.js";

/** Returns the values of the fields, or null if the user declines. */
export function ask(verb, question, ...fields) {
  const dialog = byId("question");
  const form = dialog.querySelector("form");
  byId("question-text").textContent = question;
  byId("question-fields").replaceChildren(...fields);
  byId("agree").textContent = verb;
  byId("decline").onclick = () => dialog.close();
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => resolve(dialog.returnValue ? Object.fromEntries(new FormData(form)) : null);
  });
}

export const field = (label, properties) => element("label", {}, label, element("input", { autocomplete: "off", ...properties }));
