import { connect } from "./daemon.js";

const KEPT_CHARACTERS = 200_000;
const SCROLL_BAR_PIXELS = 16;
const COLOURS = /\x1b\[[0-9;?]*[A-Za-z]/g;

/** Each of these returns the function that ends it. */
export function showLogs(place, vm) {
  const decoder = new TextDecoder();
  let text = "";
  let receipts = [];
  function draw() {
    const atEnd = place.scrollTop + place.clientHeight >= place.scrollHeight - 4;
    text = text.slice(-KEPT_CHARACTERS);
    place.textContent = text.replace(COLOURS, "");
    if (atEnd) place.scrollTop = place.scrollHeight;
    receipts.splice(0).forEach((confirm) => confirm());
  }
  let frame;
  function add(more, confirm) {
    text += more;
    if (receipts.push(confirm) === 1) frame = requestAnimationFrame(draw);
  }
  place.textContent = "";
  const link = connect(
    "logs",
    vm,
    (bytes, confirm) => add(decoder.decode(bytes, { stream: true }), confirm),
    (reason) => add(reason && `\n[${reason}]`, () => {}),
  );
  return () => {
    cancelAnimationFrame(frame);
    link.close();
  };
}

export function showTerminal(place, vm) {
  const terminal = new Terminal({ rendererType: "dom", fontSize: 13, fontFamily: "monospace" });
  terminal.open(place);
  const link = connect(
    "terminal",
    vm,
    (bytes, confirm) => terminal.write(bytes, confirm),
    (reason) => terminal.write(`\r\n[${reason.replace(/\p{Cc}/gu, " ")}]`),
  );
  terminal.onData((text) => link.type(new TextEncoder().encode(text)));
  terminal.onBinary((text) => link.type(Uint8Array.from(text, (letter) => letter.charCodeAt(0))));
  const watcher = new ResizeObserver(() => {
    const screen = place.querySelector(".xterm-screen");
    const columns = Math.floor(((place.clientWidth - SCROLL_BAR_PIXELS) * terminal.cols) / screen.clientWidth);
    const rows = Math.floor((place.clientHeight * terminal.rows) / screen.clientHeight);
    if (rows > 0 && columns > 1) {
      terminal.resize(columns, rows);
      link.resize(rows, columns);
    }
  });
  watcher.observe(place);
  terminal.focus();
  return () => {
    watcher.disconnect();
    link.close();
    terminal.dispose();
  };
}
