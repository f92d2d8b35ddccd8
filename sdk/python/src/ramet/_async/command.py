"""A command whose output is read as it comes."""

from collections.abc import AsyncGenerator, AsyncIterator
from typing import Any

from .. import models
from .._values import Output, output_of
from ..errors import Disconnected, RametError


class AsyncRunningCommand:
    """Iterate over it for the output. After that it has its exit code."""

    def __init__(self, lines: AsyncGenerator[dict[str, Any], None]) -> None:
        self._lines = lines
        self._exit_code: int | None = None
        self.timed_out = False

    @property
    def exit_code(self) -> int:
        if self._exit_code is None:
            raise RametError("the command has no exit code until all its output is read")
        return self._exit_code

    async def __aiter__(self) -> AsyncIterator[Output]:
        async for fields in self._lines:
            line = models.CommandLine.model_validate(fields)
            if output := output_of(line):
                yield output
            if line.exit_code is not None:
                self._exit_code, self.timed_out = line.exit_code, bool(line.timed_out)
        if self._exit_code is None:
            raise Disconnected("Ramet's answer ended before the command did")
