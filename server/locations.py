"""Where the shipped folders are. `importlib.resources` cannot find them in an editable install."""

from pathlib import Path

_ROOT = Path(__file__).resolve().parent.parent

STATIC = _ROOT / "static"
TEMPLATES = _ROOT / "templates"
MIGRATIONS = _ROOT / "migrations"
