"""The files of a sandbox."""

import os
import uuid
from collections.abc import AsyncIterator
from pathlib import Path

from .. import models
from .._options import HostPath
from .._waiting import async_blocking
from ..errors import Invalid, NotFound, TooLarge
from .connection import AsyncConnection

READ_LIMIT = 64 << 20
DOWNLOAD_LIMIT = 16 << 30


class AsyncFiles:
    """Paths are the container's, and a relative one starts at its working directory."""

    def __init__(self, connection: AsyncConnection, vm_path: str, user: str | None = None) -> None:
        self._connection = connection
        self._vm_path = vm_path
        self._user = user

    def as_user(self, user: str) -> "AsyncFiles":
        """The same files, with the rights of USER[:GROUP] in place of the workload's."""
        return AsyncFiles(self._connection, self._vm_path, user)

    async def read(self, path: str, *, limit: int = READ_LIMIT) -> bytes:
        content = bytearray()
        async with self._connection.stream("GET", self._vm_path + "/file", query=self._query(path)) as response:
            async for piece in response.aiter_bytes():
                content += piece
                _require_within(limit, len(content), path)
        return bytes(content)

    async def read_text(self, path: str, *, limit: int = READ_LIMIT) -> str:
        return (await self.read(path, limit=limit)).decode()

    async def write(self, path: str, content: bytes | str) -> models.File:
        """Makes or replaces a file, and makes the directories above it."""
        body = content.encode() if isinstance(content, str) else content
        return await self._connection.call(models.File, "PUT", self._vm_path + "/file", body, self._query(path))

    async def upload(self, source: HostPath, path: str) -> models.File:
        """As `write`, from a file of this program's host."""
        # Checked first, so that a mistake here does not empty the sandbox's file.
        if not os.path.isfile(source) or not os.access(source, os.R_OK):
            raise Invalid(f"{os.fspath(source)} is not a file that can be read")
        return await self._connection.call(models.File, "PUT", self._vm_path + "/file", _Upload(source), self._query(path))

    async def download(self, path: str, target: HostPath, *, limit: int = DOWNLOAD_LIMIT) -> None:
        """Replaces the target only once all has arrived."""
        draft = Path(target).with_name(f".ramet-{uuid.uuid4().hex}")
        try:
            with draft.open("xb") as file:
                async with self._connection.stream("GET", self._vm_path + "/file", query=self._query(path)) as response:
                    async for piece in response.aiter_bytes():
                        _require_within(limit, file.tell() + len(piece), path)
                        await async_blocking(lambda: file.write(piece))
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)

    async def stat(self, path: str) -> models.File:
        return await self._connection.call(models.File, "GET", self._vm_path + "/file-info", query=self._query(path))

    async def exists(self, path: str) -> bool:
        try:
            await self.stat(path)
            return True
        except NotFound:
            # Raises if it is the sandbox that is missing.
            await self._connection.send("GET", self._vm_path)
            return False

    def list(self, path: str = ".") -> AsyncIterator[models.File]:
        return self._connection.pages(models.File, self._vm_path + "/directory", **self._query(path))

    async def make_directory(self, path: str) -> models.File:
        return await self._connection.call(models.File, "PUT", self._vm_path + "/directory", query=self._query(path))

    async def remove(self, path: str) -> None:
        """Removes a file, or a directory with all that it holds, if it is there."""
        await self._connection.remove(self._vm_path + "/file", **self._query(path))

    def _query(self, path: str) -> dict[str, str | None]:
        return {"path": path, "user": self._user}


class _Upload:
    """Each attempt reads the file from its start."""

    def __init__(self, source: HostPath) -> None:
        self._source = source

    async def __aiter__(self) -> AsyncIterator[bytes]:
        with open(self._source, "rb") as file:
            while piece := await async_blocking(lambda: file.read(1 << 18)):
                yield piece


def _require_within(limit: int, size: int, path: str) -> None:
    if size > limit:
        raise TooLarge(f"{path} has more than {limit} bytes; give a larger limit")
