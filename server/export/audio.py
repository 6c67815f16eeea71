"""The clips as players heard them, under file names that are safe on any system."""

import re
import shutil
from collections.abc import Sequence
from pathlib import Path

from earmark.server.errors import InputError
from earmark.server.export.dataset import Dataset
from earmark.server.export.formats import FORMATS
from earmark.server.export.splits import SPLITS
from earmark.server.export.written import Written
from earmark.server.progress import Progress
from earmark.server.store.snapshot import Clip

_PLAIN = re.compile(r"[A-Za-z0-9][A-Za-z0-9_-]{0,99}")
_RESERVED = re.compile(r"con|prn|aux|nul|com\d|lpt\d")  # by Windows
# `datasets` takes a file with such a word in its name for a split, and then drops all the others.
_SPLIT_WORD = re.compile(r"(?<![a-z])(?:train|training|val|valid|validation|dev|test|testing|eval|evaluation)(?![a-z])")


def stems(clips: Sequence[Clip]) -> list[str]:
    """A clip's id if that makes a safe file name, else `clip.` and its number. They differ in more than case."""
    taken: set[str] = set()
    names = []
    for clip in clips:
        lower = clip.name.lower()
        plain = _PLAIN.fullmatch(clip.name) and not (
            _RESERVED.fullmatch(lower) or _SPLIT_WORD.search(lower) or lower in taken
        )
        names.append(clip.name if plain else f"clip.{clip.id}")
        taken.add(names[-1].lower())
    return names


def audio_files(dataset: Dataset) -> dict[int, str]:
    """By clip id: the file's path in the export. Empty unless audio was asked for, or is what the format is for."""
    by_split = FORMATS[dataset.options.format].audio_by_split
    if not (dataset.options.audio or by_split):
        return {}
    named = zip(dataset.clips, stems(dataset.clips), dataset.splits.tolist(), strict=True)
    return {
        clip.id: f"{SPLITS[split] if by_split else 'audio'}/{stem}.mp3" for clip, stem, split in named if clip.ready
    }


def copy_audio(dataset: Dataset, folder: Path, progress: Progress) -> Written:
    files = audio_files(dataset)
    if not files and dataset.options.audio:
        raise InputError("No clip has audio to export. Import it with `earmark import audio`, or leave audio out.")
    for done, (clip, name) in enumerate(files.items()):
        progress(done, len(files))
        (folder / name).parent.mkdir(exist_ok=True)
        if not (source := dataset.campaign.audio_path(clip)).is_file():
            lost = dataset.clips[dataset.clip_places[clip]].name
            raise InputError(f"The audio of clip {lost!r} is missing: restore {source}, or retire the clip.")
        shutil.copyfile(source, folder / name)
    if not files:
        return Written({})
    lacking = len(dataset.clips) - len(files)
    about = "Each clip as players heard it: level-matched MP3 without metadata."
    return Written({"*/*.mp3": about}, notes=(f"Clips that have no audio: {lacking:,}.",) if lacking else ())
