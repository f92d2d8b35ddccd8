// The forms that run an image and start a Compose project.
import { perform } from "./activity.js";
import { create } from "./api.js";
import { byId, element, update } from "./dom.js";
import { split } from "./words.js";

function variable(word) {
  const at = word.indexOf("=");
  if (at < 1) throw new Error(`give a variable as NAME=VALUE, not as "${word}"`);
  return [word.slice(0, at), word.slice(at + 1)];
}

const variables = (text) => Object.fromEntries(split(text).map(variable));

const newVm = ({ image, command, name, ports, environment }) => ({
  image,
  command: command ? split(command) : undefined,
  name: name || undefined,
  ports: ports.split(/[\s,]+/).filter(Boolean),
  environment: variables(environment),
});

const newGroup = ({ directory, name }) => ({ project: { directory }, name: name || undefined });

/** A form is emptied only by a success, and only if nothing has been typed into it meanwhile. */
function handle(form, title, path, request) {
  const read = () => Object.fromEntries([...new FormData(form)].map(([name, text]) => [name, text.trim()]));
  form.onsubmit = async (event) => {
    event.preventDefault();
    const fields = read();
    const key = JSON.stringify(fields);
    const work = async (job) => `Started ${(await create(path, request(fields), job)).name}`;
    if ((await perform(title(fields), work, { key, canCancel: true })) && JSON.stringify(read()) === key) form.reset();
  };
}

export function handleForms() {
  handle(byId("run"), ({ image }) => `Running ${image}`, "vms", newVm);
  handle(byId("up"), ({ directory }) => `Starting ${directory}`, "groups", newGroup);
}

export const suggestImages = ({ images }) =>
  update(
    byId("images"),
    images.map(({ name }) => element("option", { value: name })),
  );
