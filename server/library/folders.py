"""Finding the audio files in what the user pointed at."""

import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from earmark.server.errors import InputError
from earmark.server.library.sheets import shown

AUDIO_NAME = re.compile(
    r"\.(aac|ac3|aif[cf]?|amr|ape|au|caf|dsf|flac|m4[ab]|mka|mp[234c]|og[ag]|opus|spx|tta|w64|wave?|webm|wma|wv)\Z",
    re.IGNORECASE,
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
                if AUDIO_NAME.search(name) and not name.startswith("._"):
                    take(here / name, (here / name).relative_to(given))
                else:
                    others += 1
    return Survey(list(files.values()), unreadable, others)
