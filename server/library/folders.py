"""Finding the audio files in what the user pointed at."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from earmark.server.errors import InputError
from earmark.server.library.sheets import shown

SUFFIXES = frozenset(
    f".{suffix}"
    for group in (
        ("mp3", "mp2", "aac", "m4a", "m4b", "mp4", "wma", "ogg", "oga", "opus", "spx", "mpc", "ac3", "amr"),
        ("flac", "ape", "tta", "wv", "wav", "wave", "w64", "aif", "aifc", "aiff", "au", "caf", "dsf", "mka", "webm"),
    )
    for suffix in group
)


class Found(NamedTuple):
    path: Path  # absolute, with links followed
    label: str  # from the given folder down. This is what exports show, so it tells nothing of the machine


class Survey(NamedTuple):
    files: list[Found]
    unreadable: list[tuple[str, str]]  # (folder, reason)
    others: int  # files that are not audio by their names


def survey(paths: Iterable[Path], *, leave_out: Path) -> Survey:
    """Each file once, in a fixed order. A file that is named outright is taken whatever its suffix."""
    files: dict[Path, Found] = {}
    unreadable: list[tuple[str, str]] = []
    visited = {leave_out}
    others = 0

    def note(error: OSError) -> None:
        unreadable.append((shown(error.filename), str(error.strerror).lower()))

    def take(path: Path, label: Path | str) -> None:
        real = Path(os.path.realpath(path))
        files.setdefault(real, Found(real, shown(Path(label).as_posix())))

    for given in paths:
        if not given.exists():
            raise InputError(f"{shown(given)}: no such file or folder.")
        if not given.is_dir():
            take(given, given.name)
            continue
        for folder, inner, names in os.walk(given, onerror=note, followlinks=True):
            here = Path(folder)
            if here.resolve() in visited:
                inner.clear()
                continue
            visited.add(here.resolve())
            inner[:] = sorted(name for name in inner if name != "__MACOSX" and not name.startswith(".Trash"))
            for name in sorted(names):
                # "._" files hold macOS's notes on the file of the same name.
                if name[name.rfind(".") :].lower() in SUFFIXES and not name.startswith("._"):
                    take(here / name, (here / name).relative_to(given))
                else:
                    others += 1
    return Survey(list(files.values()), unreadable, others)
