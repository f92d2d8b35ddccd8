import json
import os
import signal
import socket
import subprocess
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

BUSYBOX = "builtin/busybox"
IDLE = ["sleep", "100000"]
COMPOSE = """
services:
  web:
    image: builtin/busybox
    command: [sh, -c, "mkdir -p /site; echo ${GREETING:-hello} > /site/index.html; exec httpd -f -h /site"]
    ports: ["80"]
    healthcheck: {test: wget -q -O- 127.0.0.1}
  worker:
    image: builtin/busybox
    command: [sleep, "100000"]
"""


def ramet(*arguments: str) -> str:
    return subprocess.run(["ramet", *arguments], check=True, stdout=subprocess.PIPE, text=True).stdout.strip()


def ramet_json(*arguments: str) -> Any:
    return json.loads(ramet(*arguments, "--json"))


def kill_daemon() -> None:
    os.kill(ramet_json("daemon", "status")["pid"], signal.SIGKILL)


def eventually(condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + 90
    while not condition():
        assert time.monotonic() < deadline, "never true"
        time.sleep(0.1)


class LossyProxy:
    """Stands before the daemon's socket. Of the next request that starts with `doomed`, it drops the answer from `marker` on."""

    def __init__(self, path: str) -> None:
        self.doomed = self.marker = b""
        self.losses = 0
        self._daemon = ramet_json("env", "api")["RAMET_API_SOCKET"]
        self._listener = socket.create_server(path, family=socket.AF_UNIX)
        threading.Thread(target=self._accept, daemon=True).start()

    def close(self) -> None:
        self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()

    def _accept(self) -> None:
        with suppress(OSError):
            while True:
                threading.Thread(target=self._serve, args=[self._listener.accept()[0]], daemon=True).start()

    def _serve(self, client: socket.socket) -> None:
        is_doomed = threading.Event()

        def forward_requests() -> None:
            with suppress(OSError):
                while piece := client.recv(65536):
                    if self.doomed and piece.startswith(self.doomed):
                        self.doomed = b""
                        is_doomed.set()
                    daemon.sendall(piece)
                daemon.shutdown(socket.SHUT_WR)

        with client, socket.socket(socket.AF_UNIX) as daemon, suppress(OSError):
            daemon.connect(self._daemon)
            threading.Thread(target=forward_requests, daemon=True).start()
            while piece := daemon.recv(65536):
                if is_doomed.is_set() and self.marker in piece:
                    self.losses += 1
                    break
                client.sendall(piece)
            client.shutdown(socket.SHUT_RDWR)
            daemon.shutdown(socket.SHUT_RDWR)
