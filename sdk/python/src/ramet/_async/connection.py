"""Requests to the daemon: retries, errors, pages and streams."""

import json
import logging
import os
import ssl
import uuid
from collections.abc import AsyncGenerator, AsyncIterable, AsyncIterator, Mapping
from contextlib import aclosing, asynccontextmanager, suppress
from typing import Any

import httpx
import pydantic

from .. import models
from .._daemon import Endpoint, Locator
from .._options import Model
from .._waiting import AsyncAttempt, Result, async_blocking, async_sleep
from ..errors import Disconnected, NotFound, RametError, TooManyRequests, from_answer

Query = Mapping[str, Any]
Body = pydantic.BaseModel | bytes | AsyncIterable[bytes] | None

LINES = {"Accept": "application/x-ndjson"}
DEFAULT_TTL_SECONDS = 3600
# Together they outlast a restart of the daemon.
RETRY_DELAYS = (0, 0.1, 0.3, 0.6, 1, 2, 3, 3)

log = logging.getLogger("ramet")


class _NotSent(Disconnected):
    """No connection was made, so any request can be sent again."""


class AsyncConnection:
    def __init__(self, locator: Locator, tls: ssl.SSLContext | None) -> None:
        self._locator = locator
        self._tls = tls
        self._endpoint = locator.given
        # A restarted daemon may have another socket, while requests to the old one are still ending.
        self._clients: dict[Endpoint, httpx.AsyncClient] = {}
        self._caller: models.Self | None = None

    async def aclose(self) -> None:
        while self._clients:
            await self._clients.popitem()[1].aclose()

    async def call(self, answer: type[Model], method: str, path: str, body: Body = None, query: Query | None = None, *, keyed: bool = False) -> Model:
        """With `keyed`, a POST has an idempotency key, and so can be sent again like the other methods."""
        headers = _new_key() if keyed else {}

        async def attempt() -> Model:
            async with self.open(method, path, body, query, headers) as response:
                return answer.model_validate_json(await response.aread())

        return await self.retrying(attempt, repeatable=keyed or method != "POST")

    async def send(self, method: str, path: str, query: Query | None = None) -> None:
        """For a request that has no answer, and can be repeated."""

        async def attempt() -> None:
            async with self.open(method, path, query=query) as response:
                await response.aread()

        await self.retrying(attempt)

    async def remove(self, path: str, /, **query: Any) -> None:
        with suppress(NotFound):
            await self.send("DELETE", path, query)

    async def create(self, answer: type[Model], path: str, body: pydantic.BaseModel) -> Model:
        """Asks for progress, so that the daemon gives the work up when this program does."""
        headers = LINES | _new_key()

        async def attempt() -> Model:
            async with self.open("POST", path, body, headers=headers) as response, aclosing(lines_of(response)) as lines:
                result = None
                async for line in lines:
                    result = line.get("result")
                    if line.get("notice"):
                        log.info("%s", line["notice"])
                if result is None:
                    raise Disconnected("Ramet's answer ended before its result")
                return answer.model_validate(result)

        return await self.retrying(attempt)

    async def pages(self, item: type[Model], path: str, /, **query: Any) -> AsyncGenerator[Model, None]:
        while True:
            page = await self.call(_Page, "GET", path, query=query)
            for one in page.items:
                yield item.model_validate(one)
            if page.next is None:
                return
            query["after"] = page.next

    async def lines(self, item: type[Model], path: str, /, **query: Any) -> AsyncGenerator[Model, None]:
        async with self.stream("GET", path, query=query, headers=LINES) as response, aclosing(lines_of(response)) as lines:
            async for line in lines:
                yield item.model_validate(line)

    async def bind(self, request: models.NewVm | models.NewForks | models.NewGroup) -> None:
        """Sees to it that what the request makes goes with this process, or else after a time."""
        if await self.retrying(self._daemon_sees_this_process):
            request.owner_pid = os.getpid()
        elif request.ttl_seconds is None:
            self._caller = self._caller or await self.call(models.Self, "GET", "/self")
            request.ttl_seconds = min(DEFAULT_TTL_SECONDS, self._caller.token.ttl_seconds) if self._caller.token else DEFAULT_TTL_SECONDS

    async def retrying(self, attempt: AsyncAttempt[Result], *, repeatable: bool = True) -> Result:
        delays = iter(RETRY_DELAYS)
        while True:
            try:
                return await attempt()
            except (Disconnected, TooManyRequests) as error:
                if isinstance(error, Disconnected):
                    self._endpoint = self._locator.given
                delay = next(delays, None)
                if delay is None or not (repeatable or isinstance(error, (_NotSent, TooManyRequests))):
                    raise
            await async_sleep(delay)

    @asynccontextmanager
    async def stream(
        self, method: str, path: str, body: Body = None, query: Query | None = None, headers: Mapping[str, str] | None = None
    ) -> AsyncIterator[httpx.Response]:
        """As `open`, but tried again until the answer begins."""
        response = await self.retrying(lambda: self._begin(method, path, body, query, headers), repeatable=method != "POST")
        async with _reading(response):
            yield response

    @asynccontextmanager
    async def open(
        self, method: str, path: str, body: Body = None, query: Query | None = None, headers: Mapping[str, str] | None = None
    ) -> AsyncIterator[httpx.Response]:
        """One attempt, whose answer is a success."""
        async with _reading(await self._begin(method, path, body, query, headers)) as response:
            yield response

    async def _begin(self, method: str, path: str, body: Body, query: Query | None, headers: Mapping[str, str] | None) -> httpx.Response:
        endpoint = await self._find()
        client = self._clients.get(endpoint) or self._clients.setdefault(endpoint, self._new_client(endpoint))
        content_type = "application/octet-stream"
        if isinstance(body, pydantic.BaseModel):
            content_type, body = "application/json", body.model_dump_json(exclude_none=True).encode()
        request = client.build_request(
            method,
            path,
            content=body,
            params={name: value for name, value in (query or {}).items() if value is not None},
            headers={**({} if body is None else {"Content-Type": content_type}), **(headers or {})},
        )
        try:
            response = await client.send(request, stream=True)
        except (httpx.ConnectError, httpx.ConnectTimeout) as error:
            raise _NotSent(f"cannot reach Ramet at {endpoint}: {error}") from error
        except httpx.TransportError as error:
            raise Disconnected(f"the connection to Ramet at {endpoint} broke: {error}") from error
        if response.is_success:
            return response
        async with _reading(response):
            text = await response.aread()
        try:
            raise from_answer(models.Failure.model_validate_json(text).error)
        except pydantic.ValidationError:
            raise RametError(f"{endpoint} answered with status {response.status_code}: {text[:200]!r}") from None

    async def _find(self) -> Endpoint:
        endpoint = self._endpoint
        if endpoint is None:
            endpoint = self._endpoint = await async_blocking(self._locator.ask_command)
        return endpoint

    async def _daemon_sees_this_process(self) -> bool:
        return (await self._find()).sees_this_process()

    def _new_client(self, endpoint: Endpoint) -> httpx.AsyncClient:
        # Loading the trusted certificates takes longer than a clone, so only https does it.
        trust = self._tls or endpoint.url.startswith("https:") or ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        return httpx.AsyncClient(
            base_url=endpoint.url + "/v1",
            headers={"Authorization": f"Bearer {endpoint.token}"} if endpoint.token else None,
            # A transport of its own also keeps the token away from the environment's proxies.
            transport=httpx.AsyncHTTPTransport(uds=endpoint.socket_path, verify=trust, limits=httpx.Limits(max_keepalive_connections=20)),
            timeout=httpx.Timeout(None, connect=10),
        )


class _Page(pydantic.BaseModel):
    items: list[Any]
    next: str | None


async def lines_of(response: httpx.Response) -> AsyncGenerator[dict[str, Any], None]:
    """The objects of a stream. httpx's own iterator would also split at line separators within a string."""
    rest = b""
    async for piece in response.aiter_bytes():
        *whole, rest = (rest + piece).split(b"\n")
        for line in filter(bytes.strip, whole):
            fields = json.loads(line)
            if fields.get("error"):
                raise from_answer(models.Error.model_validate(fields["error"]))
            yield fields
    if rest.strip():
        raise Disconnected("Ramet's answer ended within a line")


@asynccontextmanager
async def _reading(response: httpx.Response) -> AsyncIterator[httpx.Response]:
    try:
        yield response
    except httpx.TransportError as error:
        raise Disconnected(f"the connection to Ramet broke: {error}") from error
    finally:
        await response.aclose()


def _new_key() -> dict[str, str]:
    return {"Idempotency-Key": str(uuid.uuid4())}
