"""A VM, and a snapshot of one."""

from __future__ import annotations

import logging
import shlex
from collections.abc import AsyncGenerator, AsyncIterator, Mapping, Sequence
from contextlib import aclosing, asynccontextmanager

from typing_extensions import Self, Unpack

from .. import models
from .._options import CloneOptions, CommandOptions, listed, new_vm, request
from .._values import Address, Output, address_of, output_of, segment
from ..errors import CommandFailed
from .command import AsyncRunningCommand
from .connection import LINES, AsyncConnection, lines_of
from .files import AsyncFiles

log = logging.getLogger("ramet")


class AsyncSandbox:
    """A VM. As a context manager, it is removed at the end of the block."""

    def __init__(self, connection: AsyncConnection, info: models.Vm) -> None:
        self._connection = connection
        self.info = info
        """How it was when this object last heard."""

    def __repr__(self) -> str:
        return f"<sandbox {self.name}>"

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.remove()

    @property
    def name(self) -> str:
        return self.info.name

    @property
    def files(self) -> AsyncFiles:
        return AsyncFiles(self._connection, self._path)

    def address(self, port: int | None = None, protocol: str = "tcp") -> Address:
        """Where a port of the guest is published. Without a number, it must have only one."""
        return address_of(self.info, port, protocol)

    async def exec(self, *command: str, check: bool = True, **options: Unpack[CommandOptions]) -> models.CommandResult:
        """Runs a program to its end. With `check`, any status but 0, or output that was cut, raises `CommandFailed`."""
        result = await self._connection.call(models.CommandResult, "POST", self._path + "/exec", request(models.Command, command=command, **options))
        if check and (result.exit_code != 0 or result.truncated):
            raise _failure(command, result)
        return result

    async def shell(self, line: str, *, check: bool = True, **options: Unpack[CommandOptions]) -> models.CommandResult:
        """As `exec`, with the image's /bin/sh."""
        return await self.exec("/bin/sh", "-c", line, check=check, **options)

    @asynccontextmanager
    async def stream(self, *command: str, **options: Unpack[CommandOptions]) -> AsyncIterator[AsyncRunningCommand]:
        """Runs a program whose output comes as it is written, whole and as bytes. Leaving the block kills it."""
        body = request(models.Command, command=command, **options)
        async with self._connection.stream("POST", self._path + "/exec", body, headers=LINES) as response, aclosing(lines_of(response)) as lines:
            yield AsyncRunningCommand(lines)

    async def logs(self, *, follow: bool = False, tail: int | None = None) -> AsyncGenerator[Output, None]:
        """The workload's output; with `follow`, until it exits."""
        async with aclosing(self._connection.lines(models.LogLine, self._path + "/logs", follow=follow, tail=tail)) as lines:
            async for line in lines:
                if line.dropped_bytes:
                    log.warning("the log of %s has dropped %d bytes", self.name, line.dropped_bytes)
                if output := output_of(line):
                    yield output

    async def snapshot(self, tag: str | None = None) -> AsyncSnapshot:
        body = request(models.NewSnapshot, vm=self.info.id, tag=tag)
        return AsyncSnapshot(self._connection, await self._connection.call(models.Snapshot, "POST", "/snapshots", body))

    async def fork(self, *, labels: Mapping[str, str] | None = None, ttl_seconds: int | None = None) -> AsyncSandbox:
        """A clone of it as it is now, with its processes."""
        return (await self.forks(1, labels=labels, ttl_seconds=ttl_seconds))[0]

    async def forks(self, count: int, *, labels: Mapping[str, str] | None = None, ttl_seconds: int | None = None) -> list[AsyncSandbox]:
        """Several clones of one moment. All of them start, or none does."""
        body = request(models.NewForks, count=count, labels=labels, ttl_seconds=ttl_seconds)
        await self._connection.bind(body)
        page = await self._connection.call(models.VmPage, "POST", self._path + "/forks", body, keyed=True)
        return [AsyncSandbox(self._connection, vm) for vm in page.items]

    async def reset(self, snapshot: AsyncSnapshot | str | None = None) -> None:
        """Goes back to a snapshot, by default the one that it was cloned from. It keeps its name and ports."""
        await self._update("POST", "/reset", request(models.Reset, snapshot=snapshot.name if isinstance(snapshot, AsyncSnapshot) else snapshot))

    async def refresh(self) -> models.Vm:
        await self._update("GET")
        return self.info

    async def set_egress(self, egress: str, allow: Sequence[str] = ()) -> None:
        """Replaces its policy, which is allow, public or deny, and all its rules."""
        await self._update("PUT", "/egress", request(models.Policy, egress=egress, allow=listed("allow", allow)))

    async def set_ttl(self, seconds: int) -> None:
        """Has it removed that long from now."""
        await self._update("PATCH", body=request(models.VmChange, ttl_seconds=seconds))

    async def pause(self) -> None:
        await self._update("POST", "/pause")

    async def unpause(self) -> None:
        await self._update("POST", "/unpause")

    async def stop(self) -> None:
        await self._update("POST", "/stop")

    async def start(self) -> None:
        await self._update("POST", "/start")

    async def remove(self) -> None:
        """Kills and removes it, unless it is gone."""
        await self._connection.remove(self._path, force=True)

    @property
    def _path(self) -> str:
        # By its id, since another VM may have taken over the name.
        return "/vms/" + self.info.id

    async def _update(self, method: str, action: str = "", body: models.Reset | models.VmChange | models.Policy | None = None) -> None:
        self.info = await self._connection.call(models.Vm, method, self._path + action, body)


class AsyncSnapshot:
    """It stays until it is removed. As a context manager, that is at the end of the block."""

    def __init__(self, connection: AsyncConnection, info: models.Snapshot) -> None:
        self._connection = connection
        self.info = info

    def __repr__(self) -> str:
        return f"<snapshot {self.name}>"

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.remove(force=True)

    @property
    def name(self) -> str:
        return self.info.name

    async def clone(self, **options: Unpack[CloneOptions]) -> AsyncSandbox:
        return await create_sandbox(self._connection, options, snapshot=self.name)

    async def set_pool(self, count: int, *, warm_command: Sequence[str] | None = None) -> models.Pool:
        """Has the daemon keep that many clones ready, until `remove_pool`."""
        body = request(models.PoolSize, count=count, warm_command=warm_command)
        return await self._connection.call(models.Pool, "PUT", "/pools/" + segment(self.name), body)

    async def remove_pool(self) -> None:
        await self._connection.remove("/pools/" + segment(self.name))

    async def remove(self, *, force: bool = False) -> None:
        """Refused while it has clones, unless forced. They run on."""
        await self._connection.remove("/snapshots/" + segment(self.name), force=force)


async def create_sandbox(connection: AsyncConnection, options: CloneOptions, *, image: str | None = None, snapshot: str | None = None) -> AsyncSandbox:
    body = new_vm(options, image=image, snapshot=snapshot)
    if not options.get("keep"):
        await connection.bind(body)
    return AsyncSandbox(connection, await connection.create(models.Vm, "/vms", body))


def _failure(command: Sequence[str], result: models.CommandResult) -> CommandFailed:
    if result.timed_out:
        ending = "timed out"
    elif result.exit_code != 0:
        ending = f"ended with status {result.exit_code}"
    else:
        ending = "wrote more than an answer holds; read it with stream"
    failure = CommandFailed(f"{shlex.join(command)} {ending}\n{result.stderr[-2000:]}".strip())
    failure.result = result
    return failure
