"""Finds the daemon."""

import json
import os
import socket
import struct
import subprocess
from dataclasses import dataclass, field

from .errors import Disconnected, Invalid, Unavailable


@dataclass(frozen=True)
class Endpoint:
    url: str = "http://localhost"
    token: str | None = field(default=None, repr=False)
    socket_path: str | None = None

    def __str__(self) -> str:
        return self.socket_path or self.url

    def sees_this_process(self) -> bool:
        """Whether the daemon can watch this process by its id. From another PID namespace, as in a container, its own id reads 0."""
        if self.socket_path is None or not hasattr(socket, "SO_PEERCRED"):
            return False
        credentials = struct.Struct("iII")
        try:
            with socket.socket(socket.AF_UNIX) as probe:
                probe.connect(self.socket_path)
                return bool(credentials.unpack(probe.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, credentials.size))[0])
        except OSError as error:
            raise Disconnected(f"cannot reach Ramet at {self}: {error}") from error


class Locator:
    """Knows the daemon's endpoint, or how to ask for it. It keeps the environment that it was made in, since tests change theirs."""

    def __init__(self, url: str | None, token: str | None, socket_path: str | None) -> None:
        self._environment = dict(os.environ)
        if url and socket_path:
            raise Invalid("give a URL or a socket, not both")
        if not url and not socket_path:
            url, socket_path = os.environ.get("RAMET_API_URL"), os.environ.get("RAMET_API_SOCKET")
        self.given: Endpoint | None = None
        if url:
            token = token or os.environ.get("RAMET_API_TOKEN")
            if not url.startswith(("http://", "https://")):
                raise Invalid(f"the API's URL starts with http:// or https://, unlike {url!r}")
            if not token:
                raise Invalid(f"{url} needs a token; set RAMET_API_TOKEN")
            self.given = Endpoint(url.rstrip("/").removesuffix("/v1"), token)
        elif token:
            raise Invalid("a token needs a URL, since the socket has the owner's rights; set RAMET_API_URL")
        elif socket_path:
            self.given = Endpoint(socket_path=os.path.abspath(socket_path))

    def ask_command(self) -> Endpoint:
        """Starts the daemon, unless it runs."""
        try:
            done = subprocess.run(["ramet", "env", "api", "--json"], env=self._environment, stdin=subprocess.DEVNULL, capture_output=True, text=True)
        except OSError as error:
            raise Unavailable(
                f"cannot run ramet: {error.strerror}. Put Ramet's bin directory on PATH, or set RAMET_API_URL and RAMET_API_TOKEN"
            ) from None
        if done.returncode != 0:
            raise Disconnected(done.stderr.strip() or f"ramet env api ended with status {done.returncode}")
        return Endpoint(socket_path=json.loads(done.stdout)["RAMET_API_SOCKET"])
