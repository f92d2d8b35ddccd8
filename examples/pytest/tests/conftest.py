import os
from collections.abc import Iterator

import hotel
import pytest
from pg8000.native import Connection
from ramet import Sandbox
from ramet.testing import fresh_clone


def migrate(source: Sandbox) -> None:
    with hotel.connect(*source.address()) as connection:
        hotel.migrate(connection)


postgres = fresh_clone(
    os.environ.get("POSTGRES_IMAGE", "oci:postgres"),
    ports=[5432],
    environment={"POSTGRES_HOST_AUTH_METHOD": "trust"},
    health_command="pg_isready -h 127.0.0.1",
    set_up=migrate,
    inputs=["migrations"],
)


@pytest.fixture
def database(postgres: Sandbox) -> Iterator[Connection]:
    with hotel.connect(*postgres.address()) as connection:
        yield connection
