"""A client for Ramet: sandboxes, their snapshots and their clones. `Ramet` is plain, and `AsyncRamet` is the same for asyncio."""

from . import models
from ._async.client import AsyncRamet
from ._async.command import AsyncRunningCommand
from ._async.files import AsyncFiles
from ._async.group import AsyncGroup
from ._async.sandbox import AsyncSandbox, AsyncSnapshot
from ._options import CloneOptions, CommandOptions, RunOptions
from ._sync.client import Ramet
from ._sync.command import RunningCommand
from ._sync.files import Files
from ._sync.group import Group
from ._sync.sandbox import Sandbox, Snapshot
from ._values import Address, Output
from .errors import (
    CommandFailed,
    Conflict,
    Disconnected,
    Exhausted,
    Forbidden,
    Invalid,
    NotFound,
    RametError,
    TooLarge,
    TooManyRequests,
    Unauthorized,
    Unavailable,
    Unsupported,
)

__all__ = [
    "Address", "AsyncFiles", "AsyncGroup", "AsyncRamet", "AsyncRunningCommand", "AsyncSandbox", "AsyncSnapshot", "CloneOptions", "CommandFailed",
    "CommandOptions", "Conflict", "Disconnected", "Exhausted", "Files", "Forbidden", "Group", "Invalid", "NotFound", "Output", "Ramet", "RametError",
    "RunOptions", "RunningCommand", "Sandbox", "Snapshot", "TooLarge", "TooManyRequests", "Unauthorized", "Unavailable", "Unsupported", "models",
]
