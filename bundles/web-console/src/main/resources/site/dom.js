export const byId = (id) => document.getElementById(id);

/** Children that are not elements become text, never markup. */
export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** A button whose clicks the page handles by its action and subject, so that it can be kept from one refresh to the next. */
export function button(text, action, subject, className = "") {
  const made = element("button", { className }, text);
  Object.assign(made.dataset, { action, subject });
  return made;
}

export const row = (...cells) => element("tr", {}, ...cells.map((cell) => element("td", {}, cell)));

export const mebibytes = (bytes) => `${Math.round(bytes / 2 ** 20)} MiB`;

/** Replaces only what differs, so that focus, a selection and a click under way survive. */
export function update(parent, children) {
  children.forEach((child, index) => {
    const old = parent.childNodes[index];
    if (!old) {
      parent.append(child);
    } else if (!old.cloneNode().isEqualNode(child.cloneNode())) {
      old.replaceWith(child);
    } else if (child.nodeType === Node.ELEMENT_NODE) {
      update(old, [...child.childNodes]);
    }
  });
  [...parent.childNodes].slice(children.length).forEach((extra) => extra.remove());
}
