"""Puts the course's material into a wheel. An editable install reads the checkout, and gets no copy."""

from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class MaterialHook(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":
            return
        root = Path(self.root)
        for name in self.config["material"]:
            for path in [root / name, *(root / name).rglob("*")]:
                stray = any(part.startswith((".", "__")) for part in path.relative_to(root / name).parts)
                if path.is_file() and not stray:
                    place = f"toolcourse/material/{path.relative_to(root).as_posix()}"
                    build_data["force_include"][str(path)] = place
