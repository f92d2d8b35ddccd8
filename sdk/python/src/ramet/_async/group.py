"""The VMs of a Compose project."""

from typing_extensions import Self

from .. import models
from .._options import request
from .._values import segment
from ..errors import NotFound
from .connection import AsyncConnection
from .sandbox import AsyncSandbox


class AsyncGroup:
    """`group["db"]` is a service's sandbox. As a context manager, the group is removed at the end of the block."""

    def __init__(self, connection: AsyncConnection, info: models.Group, *, disposable: bool = False) -> None:
        self._connection = connection
        self._disposable = disposable
        self.info = info
        """How it was when this object last heard."""

    def __repr__(self) -> str:
        return f"<group {self.name}>"

    def __getitem__(self, service: str) -> AsyncSandbox:
        services = self.services
        if service not in services:
            raise NotFound(f"{self.name} has the services {sorted(services)}, not {service!r}")
        return services[service]

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.remove()

    @property
    def name(self) -> str:
        return self.info.name

    @property
    def services(self) -> dict[str, AsyncSandbox]:
        """A reset replaces them."""
        return {vm.labels["ramet.service"]: AsyncSandbox(self._connection, vm) for vm in self.info.vms}

    async def snapshot(self, tag: str) -> models.GroupSnapshot:
        """Captures all its VMs at one moment."""
        return await self._connection.call(models.GroupSnapshot, "POST", "/group-snapshots", request(models.NewGroupSnapshot, group=self.name, tag=tag))

    async def reset(self, snapshot: str | None = None) -> None:
        """Goes back to a snapshot, by default the one that it was cloned from, on the same ports."""
        self.info = await self._connection.call(models.Group, "POST", self._path + "/reset", request(models.Reset, snapshot=snapshot))

    async def refresh(self) -> models.Group:
        self.info = await self._connection.call(models.Group, "GET", self._path)
        return self.info

    async def remove(self) -> None:
        """A clone or an isolated group that this client made is killed, and its volumes go. Any other is stopped, and keeps them."""
        await self._connection.remove(self._path, volumes=self._disposable, grace_seconds=0 if self._disposable else None)

    @property
    def _path(self) -> str:
        return "/groups/" + segment(self.name)
