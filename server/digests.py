"""A file's SHA-256, by which an import knows a track and an export vouches for its files."""

import hashlib
from pathlib import Path


def digest_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
