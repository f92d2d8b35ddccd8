"""What pytest loads by the package's entry point."""

from collections.abc import Iterator

import pytest

from .. import Ramet
from ._pools import Pools


@pytest.fixture(scope="session")
def ramet_client() -> Iterator[Ramet]:
    """The client that makes the clones. Override it to use another daemon."""
    with Ramet() as client:
        yield client


@pytest.fixture(scope="session")
def _ramet_pools(ramet_client: Ramet, pytestconfig: pytest.Config, tmp_path_factory: pytest.TempPathFactory) -> Iterator[Pools]:
    pools = Pools(ramet_client, pytestconfig.rootpath, tmp_path_factory.mktemp("ramet"))
    yield pools
    pools.close()
