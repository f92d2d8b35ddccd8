// A shell in a VM, on the API's WebSocket. Neither side sends more than a window beyond the other's receipts.
import { openSocket } from "./api.js";

const WINDOW_BYTES = 256 * 1024;
const PIECE_BYTES = 16 * 1024;

/** `show` calls back once it has dealt with the bytes, and only then do more come. `ended` gets the reason. */
export function openShell(vm, show, ended) {
  const socket = openSocket(`vms/${vm.id}/exec`, { command: "sh", terminal: true, environment: "TERM=xterm-256color" });
  const waiting = [];
  let unconfirmed = 0;
  let size = { rows: 24, columns: 80 };
  let reason = "the shell could not be started";

  const isOpen = () => socket.readyState === WebSocket.OPEN;
  const tell = (message) => isOpen() && socket.send(JSON.stringify(message));
  function flush() {
    while (isOpen() && waiting.length && unconfirmed + waiting[0].length <= WINDOW_BYTES) {
      unconfirmed += waiting[0].length;
      socket.send(waiting.shift());
    }
  }

  socket.binaryType = "arraybuffer";
  socket.onopen = () => {
    reason = "the connection was lost";
    tell({ size });
    flush();
  };
  socket.onmessage = ({ data }) => {
    if (typeof data !== "string") {
      // The first byte names the stream, of which a terminal has only one.
      const output = new Uint8Array(data, 1);
      return show(output, () => tell({ taken: output.length }));
    }
    const message = JSON.parse(data);
    if (message.error) reason = message.error.message;
    if (Number.isInteger(message.exit_code)) reason = `exited with status ${message.exit_code}`;
    unconfirmed -= message.taken ?? 0;
    flush();
  };
  socket.onclose = () => ended(reason);
  return {
    isLive: () => socket.readyState <= WebSocket.OPEN,
    type(bytes) {
      for (let at = 0; at < bytes.length; at += PIECE_BYTES) waiting.push(bytes.subarray(at, at + PIECE_BYTES));
      flush();
    },
    resize(rows, columns) {
      size = { rows, columns };
      tell({ size });
    },
    close() {
      socket.onmessage = socket.onclose = null;
      socket.close();
    },
  };
}
