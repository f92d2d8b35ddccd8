"""What differs between the two clients by more than `async` and `await`. tools/generate swaps each name for its plain twin."""

from asyncio import sleep as async_sleep
from asyncio import to_thread as async_blocking
from collections.abc import Awaitable, Callable
from time import sleep
from typing import TypeVar

__all__ = ["AsyncAttempt", "Attempt", "Result", "async_blocking", "async_sleep", "blocking", "sleep"]

Result = TypeVar("Result")
AsyncAttempt = Callable[[], Awaitable[Result]]
Attempt = Callable[[], Result]


def blocking(work: Attempt[Result]) -> Result:
    return work()
