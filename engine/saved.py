"""A trained propagation with the names that make it usable alone, in one file."""

import os
from dataclasses import dataclass

from earmark.engine.archive import read_archive, write_archive
from earmark.engine.propagation import Propagator


@dataclass(frozen=True)
class SavedModel:
    propagator: Propagator
    tags: tuple[str, ...]
    feature_sets: tuple[str, ...]
    """The stored sets that stand side by side in the model's features, in order."""
    clips: tuple[str, ...]
    """The ids of the labelled clips, in order."""


def save_model(path: str | os.PathLike[str], model: SavedModel) -> None:
    """Replace the file in one step, creating its folder if need be."""
    write_archive(path, model)


def load_model(path: str | os.PathLike[str]) -> SavedModel:
    """Raises `FileNotFoundError`, or `ArchiveError` for a file that is no such model."""
    return read_archive(path, SavedModel)
