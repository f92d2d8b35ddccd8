"""Where a program starts."""

import ssl
import uuid
from collections.abc import AsyncGenerator, AsyncIterator, Mapping, Sequence
from datetime import datetime, timezone

from typing_extensions import Self, Unpack

from .. import models
from .._daemon import Locator
from .._options import CloneOptions, HostPath, RunOptions, listed, project, request
from .._values import segment
from .connection import AsyncConnection
from .group import AsyncGroup
from .sandbox import AsyncSandbox, AsyncSnapshot, create_sandbox


class AsyncRamet:
    """A client of one daemon.

    Without arguments it takes RAMET_API_URL and RAMET_API_TOKEN, or else RAMET_API_SOCKET, or else asks the `ramet` command, which starts
    the daemon. What it starts is removed when this process ends; where the daemon cannot see that, after an hour. `keep=True` turns that off.
    """

    def __init__(self, url: str | None = None, token: str | None = None, *, socket: str | None = None, tls: ssl.SSLContext | None = None) -> None:
        self._connection = AsyncConnection(Locator(url, token, socket), tls)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.aclose()

    async def aclose(self) -> None:
        """Closes its connections. Sandboxes run on."""
        await self._connection.aclose()

    async def caller(self) -> models.Self:
        """Ramet's version, and a limited token's quota."""
        return await self._connection.call(models.Self, "GET", "/self")

    async def run(self, image: str, **options: Unpack[RunOptions]) -> AsyncSandbox:
        """Boots an image. It runs for as long as its command does."""
        return await create_sandbox(self._connection, options, image=image)

    async def clone(self, snapshot: str, **options: Unpack[CloneOptions]) -> AsyncSandbox:
        return await create_sandbox(self._connection, options, snapshot=snapshot)

    async def sandbox(self, name: str) -> AsyncSandbox:
        """One that exists, by its name or id."""
        return AsyncSandbox(self._connection, await self._connection.call(models.Vm, "GET", "/vms/" + segment(name)))

    async def sandboxes(self, *, labels: Mapping[str, str] | None = None, usage: bool = False) -> AsyncIterator[AsyncSandbox]:
        """Those with all these labels, oldest first."""
        async for vm in self._connection.pages(models.Vm, "/vms", label=[f"{key}={value}" for key, value in (labels or {}).items()], usage=usage):
            yield AsyncSandbox(self._connection, vm)

    async def snapshot(self, name: str) -> AsyncSnapshot:
        """One that exists."""
        return AsyncSnapshot(self._connection, await self._connection.call(models.Snapshot, "GET", "/snapshots/" + segment(name)))

    async def snapshots(self) -> AsyncIterator[AsyncSnapshot]:
        async for snapshot in self._connection.pages(models.Snapshot, "/snapshots"):
            yield AsyncSnapshot(self._connection, snapshot)

    def pools(self) -> AsyncIterator[models.Pool]:
        return self._connection.pages(models.Pool, "/pools")

    def secrets(self) -> AsyncIterator[models.Secret]:
        return self._connection.pages(models.Secret, "/secrets")

    async def set_secret(self, name: str, value: str, hosts: Sequence[str] = ()) -> models.Secret:
        """Stores a value that sandboxes can send to these hosts but never see. One that exists is changed, for those that run too."""
        secret = request(models.NewSecret, value=value, hosts=listed("hosts", hosts))
        return await self._connection.call(models.Secret, "PUT", "/secrets/" + segment(name), secret)

    async def remove_secret(self, name: str) -> None:
        await self._connection.remove("/secrets/" + segment(name))

    def images(self) -> AsyncIterator[models.Image]:
        return self._connection.pages(models.Image, "/images")

    def events(self, *, since: datetime | None = None, follow: bool = True) -> AsyncGenerator[models.Event, None]:
        """What has happened since that time, by default since this call, and with `follow` what happens next."""
        return self._connection.lines(models.Event, "/events", since=(since or datetime.now()).astimezone(timezone.utc).isoformat(), follow=follow)

    async def up(
        self,
        *files: HostPath,
        directory: HostPath | None = None,
        environment: Mapping[str, str] | None = None,
        name: str | None = None,
        isolated: bool = True,
        wait: bool = True,
        ttl_seconds: int | None = None,
        keep: bool = False,
    ) -> AsyncGroup:
        """Starts a Compose project, whose files must be on the daemon's host. They see this process's variables, unless `environment` is given.

        An isolated group has new volumes, free ports and copies of the project's writable directories.
        """
        if name is None and isolated:
            name = "python-" + uuid.uuid4().hex[:12]
        body = request(models.NewGroup, project=project(files, directory, environment), name=name, isolated=isolated, wait=wait, ttl_seconds=ttl_seconds)
        return await self._create_group(body, keep, disposable=isolated)

    async def clone_group(self, snapshot: str, *, name: str | None = None, ttl_seconds: int | None = None, keep: bool = False) -> AsyncGroup:
        return await self._create_group(request(models.NewGroup, snapshot=snapshot, name=name, ttl_seconds=ttl_seconds), keep, disposable=True)

    async def group(self, name: str) -> AsyncGroup:
        """One that exists."""
        return AsyncGroup(self._connection, await self._connection.call(models.Group, "GET", "/groups/" + segment(name)))

    async def groups(self) -> AsyncIterator[AsyncGroup]:
        async for group in self._connection.pages(models.Group, "/groups"):
            yield AsyncGroup(self._connection, group)

    def group_snapshots(self) -> AsyncIterator[models.GroupSnapshot]:
        return self._connection.pages(models.GroupSnapshot, "/group-snapshots")

    async def verify_group_snapshot(self, name: str) -> None:
        """Raises unless the daemon's host can restore it."""
        await self._connection.send("POST", f"/group-snapshots/{segment(name)}/verify")

    async def remove_group_snapshot(self, name: str, *, force: bool = False) -> None:
        """Refused while it has clones, unless forced."""
        await self._connection.remove("/group-snapshots/" + segment(name), force=force)

    async def project_digest(self, *files: HostPath, directory: HostPath | None = None, environment: Mapping[str, str] | None = None) -> str:
        """A text that changes with a Compose project's files, its images and what it mounts."""
        body = project(files, directory, environment)
        return (await self._connection.call(models.ProjectDigest, "POST", "/project-digest", body, keyed=True)).digest

    async def _create_group(self, body: models.NewGroup, keep: bool, *, disposable: bool) -> AsyncGroup:
        if not keep:
            await self._connection.bind(body)
        return AsyncGroup(self._connection, await self._connection.create(models.Group, "/groups", body), disposable=disposable)
