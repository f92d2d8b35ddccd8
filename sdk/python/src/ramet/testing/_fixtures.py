"""Turns a declaration into a fixture."""

import asyncio
import inspect
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeVar

import pytest

from .. import Group, Invalid, Sandbox
from .._options import HostPath, listed
from ._pools import Pools
from ._template import ONLY_SERVICE, Template

Clone = TypeVar("Clone", Sandbox, Group)


def fresh_clone(
    image: str,
    *,
    ports: Sequence[int] = (),
    environment: Mapping[str, str] | None = None,
    command: Sequence[str] = (),
    health_command: str | None = None,
    memory_mib: int | None = None,
    set_up: Callable[[Sandbox], object] | None = None,
    warm: Callable[[Sandbox], object] | None = None,
    inputs: Sequence[HostPath] = (),
    version: str = "",
    ready: int = 1,
) -> Any:
    """A fixture whose value is a new `Sandbox` for each test. Assign it to the fixture's name, at the top level of a module.

    `set_up` runs once, before the snapshot, which is made again when the image, a setting, one of the `inputs`, the `version` or the set-up's
    code changes. `warm` runs on each clone ahead of its test, and `ready` clones wait ahead. Relative paths start at pytest's rootdir.
    """
    service = {
        "image": image,
        "ports": [str(port) for port in listed("ports", ports)],
        "environment": dict(environment or {}),
        "command": listed("command", command),
        "healthcheck": health_command and {"test": health_command},
        "mem_limit": memory_mib and f"{memory_mib}m",
    }
    return _fixture({key: value for key, value in service.items() if value}, lambda group: group[ONLY_SERVICE], set_up, warm, inputs, version, ready)


def fresh_group(
    *files: HostPath,
    set_up: Callable[[Group], object] | None = None,
    warm: Callable[[Group], object] | None = None,
    inputs: Sequence[HostPath] = (),
    version: str = "",
    ready: int = 1,
) -> Any:
    """As `fresh_clone`, for the services of Compose files. The fixture's value is a `Group`."""
    return _fixture(tuple(map(Path, files)), lambda group: group, set_up, warm, inputs, version, ready)


def _fixture(
    system: Mapping[str, Any] | tuple[Path, ...],
    view: Callable[[Group], Clone],
    set_up: Callable[[Clone], object] | None,
    warm: Callable[[Clone], object] | None,
    inputs: Sequence[HostPath],
    version: str,
    ready: int,
) -> Any:
    if not 0 <= ready <= 100:
        raise Invalid(f"ready is from 0 to 100, not {ready}")
    template = Template(
        module=_declaring_module(),
        system=system,
        set_up=set_up and _step(set_up, view),
        warm=warm and _step(warm, view),
        inputs=tuple(map(Path, listed("inputs", inputs))),
        version=version,
        ready=ready,
    )

    @pytest.fixture
    def fresh(request: pytest.FixtureRequest, _ramet_pools: Pools) -> Iterator[Clone]:
        """A fresh clone, which Ramet removes after the test."""
        pool = _ramet_pools.pool(template, str(request.fixturename))
        clone = pool.take()
        yield view(clone)
        pool.discard(clone)

    return fresh


def _step(function: Callable[[Clone], object], view: Callable[[Group], Clone]) -> Callable[[Group], None]:
    def run(group: Group) -> None:
        # A coroutine or a generator that was only called has done nothing, and the tests would get an empty system.
        result = function(view(group))
        if inspect.iscoroutine(result):
            asyncio.run(result)
        elif inspect.isgenerator(result) or inspect.isasyncgen(result):
            raise Invalid(f"{result.__name__} must not yield; a clone needs no tearing down")

    return run


def _declaring_module() -> Path:
    """The file whose top level is running. A helper that declares fixtures for it is among its imports."""
    return next(Path(frame.filename).resolve() for frame in inspect.stack(0) if frame.function == "<module>")
