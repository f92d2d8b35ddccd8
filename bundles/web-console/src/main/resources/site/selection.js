// The chosen VM is in the page's address, so that a reload, a bookmark and the Back button keep it. It goes by name, which a reset keeps.
import { element } from "./dom.js";

let listener = () => {};

export const chosenName = () => new URLSearchParams(location.hash.slice(1)).get("vm");

export function onChoice(handle) {
  listener = handle;
  addEventListener("hashchange", handle);
}

export function link({ name }) {
  // A link to where the page already is changes no address, but should still bring the detail into view.
  const onclick = (event) => {
    if (name !== chosenName()) return;
    event.preventDefault();
    listener();
  };
  return element("a", { href: `#${new URLSearchParams({ vm: name })}`, ariaCurrent: name === chosenName() ? "true" : null, onclick }, name);
}
