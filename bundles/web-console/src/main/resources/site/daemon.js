const token = new URLSearchParams(location.search).get("token");

/** A GET, or with fields a POST. Throws the daemon's own words. */
export async function ask(path, fields) {
  const answer = await fetch(`api/${path}`, {
    method: fields ? "POST" : "GET",
    headers: { Authorization: `Bearer ${token}` },
    body: fields && JSON.stringify(fields),
  });
  if (!answer.ok) throw new Error((await answer.text()).trim());
  return answer.json();
}

const WINDOW_BYTES = 256 * 1024;
const PIECE_BYTES = 16 * 1024;

/** A terminal's or a log's socket. `show` calls back once it has dealt with the bytes, and only then do more come. */
export function connect(kind, vm, show, ended) {
  const socket = new WebSocket(`ws://${location.host}/api/${kind}?${new URLSearchParams({ vm, token })}`);
  const waiting = [];
  let unconfirmed = 0;
  let size = null;
  let reason = "the connection was lost";

  const isOpen = () => socket.readyState === WebSocket.OPEN;
  const tell = (message) => isOpen() && socket.send(JSON.stringify(message));
  function flush() {
    while (isOpen() && waiting.length && unconfirmed < WINDOW_BYTES) {
      unconfirmed += waiting[0].length;
      socket.send(waiting.shift());
    }
  }

  socket.binaryType = "arraybuffer";
  socket.onopen = () => {
    tell({ size });
    flush();
  };
  socket.onmessage = ({ data }) => {
    if (typeof data !== "string") return show(new Uint8Array(data), () => tell({ taken: data.byteLength }));
    const message = JSON.parse(data);
    reason = message.ended ?? reason;
    unconfirmed -= message.taken ?? 0;
    flush();
  };
  socket.onclose = () => ended(reason);
  return {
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
