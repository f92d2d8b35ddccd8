"""One exception for each kind of error that the API names. The messages are Ramet's own."""

from . import models


class RametError(Exception):
    """The base of all, and itself the kind "failed" or one that this client does not know."""

    kind = "failed"


class Invalid(RametError):
    kind = "invalid"


class Unauthorized(RametError):
    kind = "unauthorized"


class Forbidden(RametError):
    kind = "forbidden"


class NotFound(RametError):
    kind = "not-found"


class Conflict(RametError):
    kind = "conflict"


class TooLarge(RametError):
    kind = "too-large"


class TooManyRequests(RametError):
    kind = "too-many-requests"


class Unsupported(RametError):
    kind = "unsupported"


class Unavailable(RametError):
    kind = "unavailable"


class Exhausted(RametError):
    kind = "exhausted"


class Disconnected(Unavailable):
    """The daemon cannot be reached, or its answer broke off. The request may have been carried out."""


class CommandFailed(RametError):
    """A command in a sandbox ended badly."""

    result: models.CommandResult


def from_answer(error: models.Error) -> RametError:
    known = (Invalid, Unauthorized, Forbidden, NotFound, Conflict, TooLarge, TooManyRequests, Unsupported, Unavailable, Exhausted)
    exception = next((one for one in known if one.kind == error.kind), RametError)(error.message)
    exception.kind = error.kind
    return exception
