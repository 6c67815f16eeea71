"""Putting an export in its folder, whole or not at all.

It is written in a hidden draft and moved into place. The only files that are ever replaced or deleted are those of an
earlier export in the same format, and only while they still match its checksums.
"""

import hashlib
import json
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import msgspec
from filelock import FileLock, Timeout

from earmark.server.digests import digest_of
from earmark.server.errors import InputError

CHECKSUMS, MANIFEST = "SHA256SUMS", "export.json"
_DRAFT = ".earmark-draft-"


def files_in(folder: Path) -> list[str]:
    """Sorted relative paths."""
    walked = ((Path(place).relative_to(folder), names) for place, _, names in os.walk(folder))
    return sorted((place / name).as_posix() for place, names in walked for name in names)


def write_json(path: Path, value: object) -> None:
    path.write_bytes(msgspec.json.format(msgspec.json.encode(value)) + b"\n")


def seal(draft: Path, manifest: dict[str, Any]) -> None:
    """Write the manifest, with a fingerprint of all other files, and the checksums."""
    sums = {name: digest_of(draft / name) for name in files_in(draft)}
    write_json(draft / MANIFEST, manifest | {"fingerprint": _fingerprint(sums)})
    (draft / CHECKSUMS).write_bytes(_listing(sums | {MANIFEST: digest_of(draft / MANIFEST)}))


def _listing(sums: dict[str, str]) -> bytes:
    return "".join(f"{digest}  {name}\n" for name, digest in sorted(sums.items())).encode()


def _fingerprint(sums: dict[str, str]) -> str:
    return hashlib.sha256(_listing({name: digest for name, digest in sums.items() if name != MANIFEST})).hexdigest()


@contextmanager
def drafted(folder: Path, format: str) -> Iterator[Path]:
    """An empty folder to write in. If all goes well, its files end up in `folder`. The last step must be `seal`."""
    beside = next(place for place in (folder, *folder.parents) if place.exists())
    if not beside.is_dir():
        raise InputError(f"{beside} is a file. An export needs a folder.")
    if not os.access(beside, os.W_OK):
        raise InputError(f"You may not write in {beside}. Choose another folder.")
    _earlier_export(folder, format)  # refuse before the work, not after it
    _sweep(beside)
    draft = Path(tempfile.mkdtemp(prefix=_DRAFT, dir=beside))
    try:
        with FileLock(draft / "lock"):
            (new := draft / "new").mkdir()
            yield new
            if folder.exists():
                _exchange(folder, new, _earlier_export(folder, format))
            else:
                folder.parent.mkdir(parents=True, exist_ok=True)
                new.rename(folder)
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def _earlier_export(folder: Path, format: str) -> set[str]:
    """The entries of the folder that belong to one."""
    try:
        manifest = json.loads((folder / MANIFEST).read_bytes())
        earlier, fingerprint = manifest["options"]["format"], manifest["fingerprint"]
        lines = (folder / CHECKSUMS).read_text(encoding="utf-8").splitlines()
    except (OSError, ValueError, LookupError, TypeError):
        return set()
    if earlier != format:
        raise InputError(f"{folder} holds an export in the format {earlier}. Give each format a folder of its own.")
    sums = {name: digest for digest, _, name in (line.partition("  ") for line in lines)}
    if _fingerprint(sums) != fingerprint:
        raise InputError(f"The export in {folder} was edited, and the edits would be lost. Choose another folder.")
    owned = {name.partition("/")[0] for name in sums} & {entry.name for entry in folder.iterdir()}
    for entry in sorted(owned):
        for name in [f"{entry}/{name}" for name in files_in(folder / entry)] if (folder / entry).is_dir() else [entry]:
            if name not in sums or sums[name] != digest_of(folder / name):
                raise InputError(
                    f"{folder / name} was changed or added after the last export, and would be lost. "
                    "Move it, or choose another folder."
                )
    return owned | {CHECKSUMS}


def _exchange(folder: Path, new: Path, owned: set[str]) -> None:
    """The checksums leave first and arrive last, so a folder that has them is complete."""
    arriving = sorted((entry.name for entry in new.iterdir()), key=lambda name: (name == CHECKSUMS, name))
    for name in arriving:
        if name not in owned and os.path.lexists(folder / name):
            raise InputError(f"{folder / name} is in the way, and no export wrote it. Choose another folder.")
    (old := new.with_name("old")).mkdir()
    moves = [(folder / name, old / name) for name in sorted(owned, key=lambda name: name != CHECKSUMS)]
    moves += [(new / name, folder / name) for name in arriving]
    made = []
    try:
        for source, target in moves:
            source.rename(target)
            made.append((source, target))
    except BaseException:
        for source, target in reversed(made):
            target.rename(source)
        raise


def _sweep(folder: Path) -> None:
    """Delete the drafts of exports that were killed. A living one holds its lock before it makes `new`."""
    for new in folder.glob(f"{_DRAFT}*/new"):
        with suppress(Timeout, OSError):
            with FileLock(new.with_name("lock"), blocking=False):
                pass
            shutil.rmtree(new.parent)
