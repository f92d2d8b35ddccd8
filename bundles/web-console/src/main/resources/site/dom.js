export const byId = (id) => document.getElementById(id);

/** Children that are not elements become text, never markup. Those that are null or false are left out. */
export function element(tag, { key, ...properties }, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  if (key) made.dataset.key = key;
  made.append(...children.filter((child) => child !== null && child !== false));
  return made;
}

/** The subject is for those who hear the button without seeing its row. */
export const button = (verb, subject, onclick) =>
  element("button", { key: verb, type: "button", ariaLabel: `${verb} ${subject}`, onclick }, verb);

export const buttons = (...children) => element("span", { className: "buttons" }, ...children);

export const note = (...children) => element("small", {}, ...children);

export const row = (key, ...cells) => element("tr", { key }, ...cells.map((cell) => element("td", {}, ...[cell].flat())));

const identity = (node) => `${node.nodeName} ${node.dataset?.key ?? ""}`;

/** Changes only what differs, so that focus, a selection and a click under way survive. A key keeps a node with its subject. */
export function update(parent, children) {
  const spare = Map.groupBy(parent.childNodes, identity);
  const nodes = children.filter(Boolean).map((child) => {
    const old = spare.get(identity(child))?.shift();
    return old ? reshape(old, child) : child;
  });
  [...spare.values()].flat().forEach((node) => node.remove());
  nodes.forEach((node, index) => {
    if (parent.childNodes[index] !== node) parent.insertBefore(node, parent.childNodes[index] ?? null);
  });
}

function reshape(old, model) {
  if (old.nodeType === Node.TEXT_NODE) {
    if (old.data !== model.data) old.data = model.data;
    return old;
  }
  for (const name of old.getAttributeNames()) if (!model.hasAttribute(name)) old.removeAttribute(name);
  for (const { name, value } of model.attributes) if (old.getAttribute(name) !== value) old.setAttribute(name, value);
  old.onclick = model.onclick;
  update(old, [...model.childNodes]);
  return old;
}
