"""Dataclasses of arrays to and from one `.npz` file. No pickle is written or read, so loading runs no code."""

import os
import tempfile
import zipfile
from collections.abc import Iterator, Mapping
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import Any, TypeVar, get_origin, get_type_hints

import numpy as np

FORMAT = 1
Record = TypeVar("Record")


class ArchiveError(ValueError):
    """A file is not a model that this version can read."""


def write_archive(path: str | os.PathLike[str], record: object) -> None:
    """Readers see the old file or the new one, never a part."""
    target = Path(path)
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=target.parent) as folder:
        draft = Path(folder, "draft.npz")
        arrays: dict[str, Any] = dict(_flatten("model", record))
        np.savez(draft, format=FORMAT, **arrays)
        draft.replace(target)


def read_archive(path: str | os.PathLike[str], kind: type[Record]) -> Record:
    try:
        with Path(path).open("rb") as file, np.lib.npyio.NpzFile(file, allow_pickle=False) as arrays:
            if arrays["format"] != FORMAT:
                raise ValueError("another format")
            record: Record = _rebuild("model", kind, arrays)
    except (ValueError, KeyError, EOFError, TypeError, zipfile.BadZipFile) as error:
        raise ArchiveError(f"{path} is damaged, or is not a model saved by this version of Earmark.") from error
    return record


def _flatten(name: str, value: object) -> Iterator[tuple[str, np.ndarray]]:
    if is_dataclass(value):
        for field in fields(value):
            yield from _flatten(f"{name}.{field.name}", getattr(value, field.name))
    elif (array := np.asarray(value)).dtype.hasobject:
        raise TypeError(f"{name} holds objects that are neither numbers nor text.")
    else:
        yield name, array


def _rebuild(name: str, kind: Any, arrays: Mapping[str, np.ndarray]) -> Any:
    if isinstance(kind, type) and is_dataclass(kind):
        return kind(**{key: _rebuild(f"{name}.{key}", hint, arrays) for key, hint in get_type_hints(kind).items()})
    if get_origin(kind) is tuple:
        return tuple(arrays[name].tolist())
    return arrays[name].item() if kind in (bool, int, float, str) else arrays[name]
