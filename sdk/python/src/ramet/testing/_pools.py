"""Makes the next clones, and removes the last ones, while a test runs."""

from collections import deque
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack
from datetime import datetime, timezone
from pathlib import Path

from .. import Group, Ramet, RametError
from ._snapshots import prepare
from ._template import Template

MOST_LEAVING = 4


class Pool:
    def __init__(self, client: Ramet, tag: str, template: Template) -> None:
        self._client = client
        self._tag = tag
        self._warm = template.warm
        self._threads = ThreadPoolExecutor(template.ready + 1 + MOST_LEAVING, "ramet")
        self._ahead = deque(self._threads.submit(self._make) for _ in range(template.ready))
        self._leaving: deque[Future[None]] = deque()

    def take(self) -> Group:
        """No clone is handed out twice."""
        while True:
            self._ahead.append(self._threads.submit(self._make))
            clone = self._ahead.popleft().result()
            if not _has_waited_too_long(clone):
                return clone
            self.discard(clone)

    def discard(self, clone: Group) -> None:
        """If the removal fails, a later call says so."""
        self._leaving.append(self._threads.submit(clone.remove))
        if len(self._leaving) > MOST_LEAVING:
            self._leaving.popleft().result()

    def close(self) -> None:
        with self._threads:
            # A clone that no test took, and that could not be made, has left nothing and concerns nobody.
            self._leaving += [self._threads.submit(unused.result().remove) for unused in self._ahead if unused.exception() is None]
        for removal in self._leaving:
            removal.result()

    def _make(self) -> Group:
        with ExitStack() as undo:
            clone = undo.enter_context(self._client.clone_group(self._tag))
            if self._warm:
                self._warm(clone)
            undo.pop_all()
            return clone


class Pools:
    """One pool for each fixture that a test of this process has used."""

    def __init__(self, client: Ramet, root: Path, scratch: Path) -> None:
        self._client = client
        self._root = root
        self._scratch = scratch
        self._pools: dict[Template, Pool] = {}
        self._failures: dict[Template, Exception] = {}

    def pool(self, template: Template, name: str) -> Pool:
        """A set-up that has failed is not tried again for each test."""
        if template in self._failures:
            raise RametError(f"{name} could not be set up for an earlier test: {self._failures[template]}")
        if template not in self._pools:
            try:
                self._pools[template] = Pool(self._client, prepare(self._client, template, name, self._root, self._scratch), template)
            except Exception as failure:
                self._failures[template] = failure
                raise
        return self._pools[template]

    def close(self) -> None:
        with ExitStack() as all_of_them:
            for pool in self._pools.values():
                all_of_them.callback(pool.close)


def _has_waited_too_long(clone: Group) -> bool:
    """Over TCP a clone has a time to live, of which its test should get at least half."""
    created, expires = clone.info.created, clone.info.expires
    return expires is not None and datetime.now(timezone.utc) > created + (expires - created) / 2
