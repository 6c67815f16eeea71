"""Where Earmark's own parts are. `importlib.resources` cannot find the shipped folders in an editable install."""

import sys
from pathlib import Path

_ROOT = Path(__file__).resolve().parent.parent

STATIC = _ROOT / "static"
TEMPLATES = _ROOT / "templates"
MIGRATIONS = _ROOT / "migrations"


def own_command(folder: Path, *arguments: str) -> list[str]:
    """`earmark`, by this interpreter. -P keeps whatever lies in the current folder from being imported."""
    return [sys.executable, "-P", "-m", "earmark.server.cli", "--data", str(folder), *arguments]
