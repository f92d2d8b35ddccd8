// One terminal for each VM that has been given one. It lives until its VM or the page goes, whatever is shown meanwhile.
/* global Terminal */
import { byId, element } from "./dom.js";
import { openShell } from "./shell.js";

const SCROLL_BAR_PIXELS = 16;
/** By VM id. */
const terminals = new Map();

export const hasTerminal = (id) => terminals.has(id);

export const hasShell = (id) => terminals.get(id)?.shell.isLive() ?? false;

function fit(terminal, place, shell) {
  const screen = place.querySelector(".xterm-screen");
  const columns = Math.floor(((place.clientWidth - SCROLL_BAR_PIXELS) * terminal.cols) / screen.clientWidth);
  const rows = Math.floor((place.clientHeight * terminal.rows) / screen.clientHeight);
  if (rows > 0 && columns > 1) {
    terminal.resize(columns, rows);
    shell.resize(rows, columns);
  }
}

/** Replaces the VM's terminal, if it has one. */
export function startShell(vm) {
  discard(vm.id);
  const place = byId("streams").appendChild(element("div", { className: "shell" }));
  const theme = { background: getComputedStyle(place).backgroundColor };
  const terminal = new Terminal({ rendererType: "dom", fontSize: 13, fontFamily: "monospace", theme });
  terminal.open(place);
  terminal.textarea.setAttribute("aria-describedby", "leave-hint");
  // The shell needs Tab. Shift+Tab is left to the browser, which moves the focus out.
  terminal.attachCustomKeyEventHandler((event) => !(event.key === "Tab" && event.shiftKey));
  // Its frame would take the focus on the way, and hand it back.
  terminal.element.tabIndex = -1;
  const shell = openShell(
    vm,
    (bytes, confirm) => terminal.write(bytes, confirm),
    (reason) => terminal.write(`\r\n[${reason.replace(/\p{Cc}/gu, " ")}]`),
  );
  terminal.onData((text) => shell.type(new TextEncoder().encode(text)));
  terminal.onBinary((text) => shell.type(Uint8Array.from(text, (letter) => letter.charCodeAt(0))));
  const watcher = new ResizeObserver(() => fit(terminal, place, shell));
  watcher.observe(place);
  terminals.set(vm.id, { place, terminal, shell, watcher });
}

function discard(id) {
  if (!terminals.has(id)) return;
  const { place, terminal, shell, watcher } = terminals.get(id);
  terminals.delete(id);
  watcher.disconnect();
  shell.close();
  terminal.dispose();
  place.remove();
}

/** Brings that VM's terminal to the front, or none for null, and returns it. */
export function showTerminal(id) {
  terminals.forEach(({ place }, each) => place.classList.toggle("behind", each !== id));
  return terminals.get(id)?.terminal;
}

export function discardTerminalsOfRemoved({ vms }) {
  for (const id of terminals.keys()) if (!hasShell(id) && !vms.some((vm) => vm.id === id)) discard(id);
}

// Leaving the page ends its shells, so the browser is made to ask first.
addEventListener("beforeunload", (event) => {
  if ([...terminals.keys()].some(hasShell)) event.preventDefault();
});
