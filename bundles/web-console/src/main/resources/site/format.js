// How the API's values are written on the page.
import { element } from "./dom.js";

export function size(bytes) {
  if (bytes < 2 ** 10) return `${bytes} B`;
  if (bytes < 2 ** 20) return `${Math.round(bytes / 2 ** 10)} KiB`;
  return bytes < 2 ** 30 ? `${Math.round(bytes / 2 ** 20)} MiB` : `${(bytes / 2 ** 30).toFixed(1)} GiB`;
}

export function port({ host_ip, host_port, guest_port, protocol }) {
  const address = host_ip.includes(":") ? `[${host_ip}]` : host_ip;
  return `${address}:${host_port} → ${guest_port}/${protocol}`;
}

/** Of a VM or a group. */
export function status({ status, health, exit_code }) {
  const detail = status === "exited" ? exit_code : health;
  return element("span", { className: `status ${status}` }, (detail ?? null) === null ? status : `${status} (${detail})`);
}
