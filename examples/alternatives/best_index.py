"""Tries three indexes for a slow query, each in its own fork of a running PostgreSQL, and keeps the fork whose query reads the least.

usage: python best_index.py IMAGE        such as postgres:17, or oci:postgres from examples/postgres/build
"""

import asyncio
import json
import sys
from contextlib import AsyncExitStack

from ramet import AsyncRamet, AsyncSandbox

ORDERS = """create table orders as
            select n as id, n % 500 as customer, date '2030-01-01' + n / 1000 as day, n % 97 as total from generate_series(1, 100000) n"""
QUERY = "select sum(total) from orders where customer = 7 and day > '2030-02-01'"
ALTERNATIVES = [
    "create index on orders (day)",
    "create index on orders (customer, day) include (total)",
    "create index on orders (customer)",
]


async def sql(database: AsyncSandbox, statement: str) -> str:
    return (await database.exec("psql", "-XAtq", "-U", "postgres", "-c", statement)).stdout


async def pages_read(database: AsyncSandbox) -> int:
    plan = json.loads(await sql(database, f"explain (analyze, buffers, format json) {QUERY}"))[0]["Plan"]
    return int(plan["Shared Hit Blocks"] + plan["Shared Read Blocks"])


async def attempt(fork: AsyncSandbox, alternative: str) -> int:
    await sql(fork, alternative)
    pages = await pages_read(fork)
    print(f"{pages:5} pages: {alternative}")
    return pages


async def main(image: str) -> None:
    async with AsyncRamet() as ramet, AsyncExitStack() as running:
        source = await ramet.run(image, environment={"POSTGRES_HOST_AUTH_METHOD": "trust"}, health_command="pg_isready -h 127.0.0.1")
        await running.enter_async_context(source)
        await sql(source, ORDERS)
        await sql(source, "vacuum analyze orders")
        print(f"{await pages_read(source):5} pages: no index")

        forks = [await running.enter_async_context(fork) for fork in await source.forks(len(ALTERNATIVES))]
        scores = await asyncio.gather(*map(attempt, forks, ALTERNATIVES))
        best = await forks[scores.index(min(scores))].snapshot()
        print(f"Kept the best. Start it with: ramet clone {best.name}")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    asyncio.run(main(sys.argv[1]))
