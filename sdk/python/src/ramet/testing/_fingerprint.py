"""Texts that change when a set-up's inputs or code do."""

import ast
import hashlib
import importlib.machinery
import importlib.metadata
import importlib.util
import os
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

from .. import Invalid

INSTALLED = {"site-packages", "dist-packages"}


def digest(parts: Iterable[str]) -> str:
    return hashlib.sha256(os.fsencode("\0".join(parts))).hexdigest()


def describe_input(path: Path) -> list[str]:
    """A file, or all files in a directory but the compiled code that running them leaves."""
    if path.is_file():
        return [_content_digest(path)]
    parts = []
    for directory, directories, names in os.walk(path, onerror=_refuse, followlinks=True):
        directories[:] = sorted(set(directories) - {"__pycache__"})
        files = [Path(directory, name) for name in sorted(names)]
        parts += [f"{file.relative_to(path)} {_content_digest(file)}" for file in files if file.is_file()]
    return parts


def describe_code(module: Path) -> list[str]:
    """The module, the project's modules that it imports however indirectly, and the installed packages. It imports nothing."""
    seen: set[Path] = set()
    waiting = [module]
    while waiting:
        file = waiting.pop().resolve()
        if file not in seen:
            seen.add(file)
            waiting += [found for found in _imported_files(file) if INSTALLED.isdisjoint(found.parts)]
    return [f"{file} {_content_digest(file)}" for file in sorted(seen)] + sorted(set(_installed_packages()))


def _installed_packages() -> Iterator[str]:
    # Not from all of sys.path, to which an earlier test may have added in only one of xdist's workers.
    for package in importlib.metadata.distributions(path=[entry for entry in sys.path if os.path.basename(entry) in INSTALLED]):
        # RECORD has the digests of its files, so a project that is installed again with the same version is told apart.
        yield digest([package.read_text("RECORD") or package.read_text("METADATA") or package.read_text("PKG-INFO") or ""])


def _imported_files(file: Path) -> Iterator[Path]:
    if file.suffix != ".py":
        return
    try:
        tree = ast.parse(file.read_bytes())
    except (SyntaxError, ValueError):
        # Then it cannot run either.
        return
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            for alias in node.names:
                yield from _absolute(alias.name.split("."), file)
        elif isinstance(node, ast.ImportFrom):
            package = node.module.split(".") if node.module else []
            # Each imported name may be a module of its own.
            for names in ([*package, alias.name] for alias in node.names):
                if node.level == 0:
                    yield from _absolute(names, file)
                elif node.level <= len(file.parents):
                    base = file.parents[node.level - 1]
                    yield from base.glob("__init__.py")
                    yield from _below([str(base)], names)


def _absolute(names: list[str], importer: Path) -> Iterator[Path]:
    if names[0] in sys.stdlib_module_names:
        return
    try:
        top = importlib.util.find_spec(names[0])
    except (ImportError, ValueError):
        top = None
    if top is None:
        yield from _below([str(importer.parent)], names)
    else:
        if top.has_location and top.origin and os.path.isfile(top.origin):
            yield Path(top.origin)
        yield from _below(list(top.submodule_search_locations or []), names[1:])


def _below(directories: list[str], names: list[str]) -> Iterator[Path]:
    """The files of a dotted name and of the packages on the way to it."""
    for name in names:
        for directory in directories:
            candidates = (Path(directory, stem + suffix) for stem in (name, name + "/__init__") for suffix in importlib.machinery.all_suffixes())
            yield from filter(Path.is_file, candidates)
        directories = [os.path.join(directory, name) for directory in directories]


def _content_digest(file: Path) -> str:
    content = hashlib.sha256()
    with file.open("rb") as stream:
        while piece := stream.read(1 << 20):
            content.update(piece)
    return content.hexdigest()


def _refuse(error: OSError) -> None:
    raise Invalid(f"cannot read the input {error.filename}: {error.strerror}")
