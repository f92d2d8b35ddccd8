"""Finds a fixture's snapshot, or makes it."""

import fcntl
import os
import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from .. import Conflict, Disconnected, Ramet, RametError
from ._fingerprint import describe_code, describe_input, digest
from ._template import Template


def prepare(client: Ramet, template: Template, name: str, root: Path, scratch: Path) -> str:
    """The tag of the snapshot, which starts with a stem for the fixture and ends with a digest of all that went into it."""
    stem = f"pytest-{re.sub('[^a-zA-Z0-9]', '-', name)[-20:]}-{digest([name, str(template.module)])[:6]}-"
    files, directory = template.compose_files(root, scratch / f"{stem}compose.yaml")
    parts = [template.version, *(digest(describe_input(root / path)) for path in template.inputs)]
    if template.set_up:
        parts += describe_code(template.module)
    # Within the lock, since the digest may pull or build an image.
    with _locked(stem):
        tag = stem + digest([client.project_digest(*files, directory=directory), *parts])[:12]
        usable = _is_restorable(client, tag)
        for old in [snapshot.name for snapshot in client.group_snapshots() if snapshot.name.startswith(stem)]:
            if old != tag or not usable:
                # One that another run still has clones of goes next time.
                with suppress(Conflict):
                    client.remove_group_snapshot(old)
        if not usable:
            with client.up(*files, directory=directory) as source:
                if template.set_up:
                    template.set_up(source)
                source.snapshot(tag)
    return tag


def _is_restorable(client: Ramet, tag: str) -> bool:
    try:
        client.verify_group_snapshot(tag)
        return True
    except Disconnected:
        raise
    except RametError:
        return False


@contextmanager
def _locked(stem: str) -> Iterator[None]:
    """Keeps xdist's other workers, and other runs, waiting. The kernel frees the lock of one that is killed."""
    lock = os.open(Path(tempfile.gettempdir(), f"ramet-{os.getuid()}-{stem}lock"), os.O_CREAT | os.O_WRONLY | os.O_NOFOLLOW, 0o600)
    try:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield
    finally:
        # A process that the set-up forked would hold it on after a mere close.
        fcntl.flock(lock, fcntl.LOCK_UN)
        os.close(lock)
