"""These tests start real guests and kill the daemon, so itests' PythonTest runs them, in a home and a network namespace of their own."""

import os
from collections.abc import Iterator

import pytest
from ramet import Ramet, Sandbox
from rig import BUSYBOX, IDLE

pytest_plugins = ["pytester"]


@pytest.fixture
def client() -> Iterator[Ramet]:
    if "RAMET_HOME" not in os.environ:
        pytest.skip("needs a RAMET_HOME of its own")
    with Ramet() as client:
        yield client
        assert list(client.sandboxes()) == []


@pytest.fixture
def box(client: Ramet) -> Iterator[Sandbox]:
    with client.run(BUSYBOX, command=IDLE) as box:
        yield box
