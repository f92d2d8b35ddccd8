"""Small values that the plain and the async client share."""

import base64
import re
from typing import NamedTuple

from . import models
from .errors import Invalid, NotFound


class Address(NamedTuple):
    """Where a port is published on the daemon's host. It suits `socket.create_connection`."""

    host: str
    port: int

    def __str__(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"


class Output(NamedTuple):
    """A piece of what a command wrote to "stdout" or "stderr". It may end within a line or a character."""

    stream: str
    data: bytes


def output_of(line: models.CommandLine | models.LogLine) -> Output | None:
    return None if line.stream is None or line.data is None else Output(line.stream, base64.b64decode(line.data))


def address_of(vm: models.Vm, guest_port: int | None, protocol: str) -> Address:
    ports = [port for port in vm.ports if port.protocol == protocol]
    published = sorted({port.guest_port for port in ports})
    if guest_port is None and len(published) > 1:
        raise Invalid(f"{vm.name} publishes the {protocol} ports {published}; ask for one by its number")
    for port in ports:
        if guest_port in (None, port.guest_port):
            return Address(port.host_ip, port.host_port)
    raise NotFound(f"{vm.name} publishes the {protocol} ports {published}, not {guest_port}" if published else f"{vm.name} publishes no {protocol} port")


def segment(name: str) -> str:
    """A name for a URL's path, where a slash or two dots would lead to another resource."""
    if not re.fullmatch(r"[a-zA-Z0-9][a-zA-Z0-9_.-]*", name):
        raise Invalid(f"{name!r} is not a name: give a letter or digit, and then letters, digits, '_', '.' and '-'")
    return name
