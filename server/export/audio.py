"""The clips as players heard them, under file names that are safe on any system."""

import re
import shutil
from collections.abc import Sequence
from pathlib import Path

from earmark.server.errors import InputError
from earmark.server.export.dataset import Dataset
from earmark.server.progress import Progress
from earmark.server.store.snapshot import Clip

# Windows reserves the first names, and `datasets` sorts files into splits by the words that follow.
_PLAIN = re.compile(r"(?!(?:con|prn|aux|nul|com\d|lpt\d)\Z)(?!.*(?:train|test|val|dev))[a-z0-9][a-z0-9_-]{0,99}", re.I)


def stems(clips: Sequence[Clip]) -> list[str]:
    """A clip's id if that makes a safe file name, else `clip.` and its number. They differ in more than case."""
    taken: set[str] = set()
    names = []
    for clip in clips:
        plain = clip.name.isascii() and _PLAIN.fullmatch(clip.name) and clip.name.lower() not in taken
        names.append(clip.name if plain else f"clip.{clip.id}")
        taken.add(names[-1].lower())
    return names


def audio_files(dataset: Dataset) -> dict[int, str]:
    """By clip id: the file's path in the export. Empty unless audio was asked for."""
    if not dataset.options.audio:
        return {}
    named = zip(dataset.clips, stems(dataset.clips), strict=True)
    return {clip.id: f"audio/{stem}.mp3" for clip, stem in named if clip.ready}


def copy_audio(dataset: Dataset, folder: Path, progress: Progress) -> None:
    if not (files := audio_files(dataset)):
        raise InputError("No clip has audio to export. Import it with `earmark import audio`, or leave audio out.")
    (folder / "audio").mkdir()
    for done, (clip, name) in enumerate(files.items()):
        progress(done, len(files))
        shutil.copyfile(dataset.campaign.audio_path(clip), folder / name)
