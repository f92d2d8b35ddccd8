"""pytest fixtures that give each test its own clone of a system, as it was after a set-up that runs once."""

from ._fixtures import fresh_clone, fresh_group

__all__ = ["fresh_clone", "fresh_group"]
