"""What a fixture boots and sets up."""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .. import Group

ONLY_SERVICE = "main"


@dataclass(frozen=True, eq=False)
class Template:
    module: Path
    """The file that declares it."""
    system: Mapping[str, Any] | tuple[Path, ...]
    """The Compose keys of one service, or Compose files."""
    set_up: Callable[[Group], None] | None
    warm: Callable[[Group], None] | None
    inputs: tuple[Path, ...]
    version: str
    ready: int

    def compose_files(self, root: Path, draft: Path) -> tuple[list[Path], Path]:
        """The files, and the directory where their paths start. One service's file is written to `draft`."""
        if isinstance(self.system, tuple):
            files = [root / file for file in self.system]
            return files, files[0].parent if files else root
        # A dollar sign is doubled, or Compose would take it for a variable.
        draft.write_text(json.dumps({"services": {ONLY_SERVICE: self.system}}, ensure_ascii=False).replace("$", "$$"), encoding="utf-8")
        return [draft], root
