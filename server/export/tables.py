"""The default format's five tables. Each column's meaning is stated here, once, for the datasheet and for Croissant."""

import json
from collections.abc import Callable
from itertools import chain
from pathlib import Path

import numpy as np

from earmark.engine.arrays import Indices
from earmark.engine.consensus import Source
from earmark.engine.consensus.testimony import find
from earmark.game.categories import category_of
from earmark.server.export.audio import audio_files
from earmark.server.export.columns import Column, coded, flags, listed, numbers, write_csv
from earmark.server.export.dataset import Dataset
from earmark.server.export.splits import SPLITS
from earmark.server.export.weighing import Ids
from earmark.server.export.written import Written
from earmark.server.store import snapshot, statements, tag_scores
from earmark.server.store.model import ORIGINS
from earmark.server.store.verdicts import VERDICTS


def write(dataset: Dataset, folder: Path) -> Written:
    return write_tables(dataset, folder, "csv", write_csv)


def write_tables(dataset: Dataset, folder: Path, suffix: str, save: Callable[[Path, list[Column]], None]) -> Written:
    contents = {}
    for name, (build, meaning) in TABLES.items():
        table = build(dataset)
        save(folder / f"{name}.{suffix}", table)
        contents[f"{name}.{suffix}"] = described(meaning, table)
    return Written(
        contents, len(dataset.tags), len(dataset.labels.clips), len(dataset.suggestions.clips), len(dataset.votes.clips)
    )


def write_clips(dataset: Dataset, folder: Path) -> dict[str, str]:
    """For formats that have no place of their own for the clips and their splits."""
    write_csv(folder / "clips.csv", table := clips(dataset))
    return {"clips.csv": described(TABLES["clips"][1], table)}


def described(meaning: str, table: list[Column]) -> str:
    return "\n".join([meaning, "", *(f"- `{column.name}`: {column.meaning}" for column in table)])


def clips(dataset: Dataset) -> list[Column]:
    rows, files = dataset.clips, audio_files(dataset)
    table = [
        listed("clip_id", "The clip's name. It is text, even where it looks like a number.", [c.name for c in rows]),
        listed("path", "The audio file.", [files.get(c.id, c.path) for c in rows]),
        listed("artist", "The artist, if known.", [c.artist for c in rows]),
        listed("album", "The album, if known.", [c.album for c in rows]),
        listed("title", "The track's title, if known.", [c.title for c in rows]),
        listed("licence", "The audio's licence, if known.", [c.licence for c in rows]),
        coded("split", "train, validation or test.", SPLITS, dataset.splits),
        listed("start", "Seconds from the file's start.", [0.0 if c.id in files else c.start for c in rows], "number"),
        listed("seconds", "The clip's length.", [c.seconds for c in rows], "number"),
    ]
    if files:
        table.append(listed("track_path", "The file that the clip was cut from.", [c.path for c in rows]))
        table.append(listed("track_start", "Seconds from that file's start.", [c.start for c in rows], "number"))
    details = details_of(dataset)
    for name in dict.fromkeys(chain.from_iterable(details)):
        table.append(listed(name, "As it was imported.", [further.get(name, "") for further in details]))
    return table


def details_of(dataset: Dataset) -> list[dict[str, str]]:
    details: list[dict[str, str]] = json.loads("[" + ",".join(clip.details or "{}" for clip in dataset.clips) + "]")
    return details


def durations(dataset: Dataset) -> list[float]:
    """For formats that must have one: 0 where it is unknown."""
    return [clip.seconds or 0.0 for clip in dataset.clips]


def tags(dataset: Dataset) -> list[Column]:
    def count(tag_ids: Ids) -> Indices:
        return np.bincount(dataset.tag_places[tag_ids], minlength=len(dataset.tags))

    found, vocabulary = dataset.labels, dataset.tags
    return [
        listed("tag", "The tag, after merges.", [tag.name for tag in vocabulary]),
        listed("category", "Its category, if it has one.", [category_of(t.name, t.category) or "" for t in vocabulary]),
        *(
            numbers(VERDICTS[label], f"Clips labelled {VERDICTS[label]}.", count(found.tags[found.labels == label]))
            for label in (1, -1, 0)
        ),
        numbers("suggested", "Clips that the machine suggests it for.", count(dataset.suggestions.tags)),
        _tag_number(np.arange(len(vocabulary))),
    ]


def labels(dataset: Dataset) -> list[Column]:
    found = dataset.labels
    keys = dataset.keys(found.clips, found.tags)
    return [
        *pair_columns(dataset, found.clips, found.tags),
        coded("label", "yes, no or unsure.", VERDICTS, found.labels),
        numbers("confidence", "The probability of yes, from people's evidence alone.", found.confidence),
        source_column(found.sources),
        numbers("yes", "How many players said yes.", found.yes),
        numbers("no", "How many players said no.", found.no),
        numbers("score", "Sordo's score; the label does not depend on it.", _scores(dataset, keys)),
        _reasons(dataset, keys),
        numbers("count", "The count in the imported table of tags, if it came from one.", _counts(dataset, keys)),
        _tag_number(dataset.tag_places[found.tags]),
    ]


def suggestions(dataset: Dataset) -> list[Column]:
    found = dataset.suggestions
    return [
        *pair_columns(dataset, found.clips, found.tags),
        numbers("probability", "The model's, from the clip's features.", found.probabilities),
        coded("origin", "What suggests it: neighbours, svm or both.", ORIGINS, found.origins),
        _tag_number(dataset.tag_places[found.tags]),
    ]


def votes(dataset: Dataset) -> list[Column]:
    given, (records, texts) = dataset.votes, dataset.circumstances
    seconds, moments = np.unique(np.where(given.imported, -1, records["at"].astype(np.int64)), return_inverse=True)
    times = np.datetime_as_string(seconds.astype("datetime64[s]"), timezone="UTC").astype(object)
    times[seconds < 0] = ""
    return [
        *pair_columns(dataset, given.clips, given.tags),
        player_column(dataset, "player", given.players),
        coded("answer", "yes, no or unsure. A typed tag is a yes.", VERDICTS, given.answers),
        coded("source", "How it was given.", statements.SOURCES, given.sources),
        flags("counted", "Whether this is its player's one yes or no that the label rests on.", given.counted),
        coded("chosen", "Why it was asked: audit (at random), uncertain or known (a check).", texts, records["chosen"]),
        coded("origin", "What had put the tag forward: neighbours, svm, both or people.", texts, records["origin"]),
        numbers(
            "probability", "The tag's probability when it was asked; players never saw it.", records["probability"]
        ),
        coded("time", "When it was given, in UTC. Empty for imported votes.", times.tolist(), moments),
        numbers("game", "The game, numbered from 1 in this export.", _numbered(records["game_id"])),
        numbers("round", "The round of that game.", records["round"]),
        coded("outcome", "The round's: won, lost, passed, done or unfinished.", texts, records["outcome"]),
        coded("partner", "Who had the other seat: stranger, friend, replay or machine.", texts, records["company"]),
        flags("echo", "Whether the partner had already shown this tag.", given.echoes),
        _tag_number(dataset.tag_places[given.tags]),
    ]


TABLES: dict[str, tuple[Callable[[Dataset], list[Column]], str]] = {
    "clips": (clips, "Every clip, tagged or not."),
    "tags": (tags, "The vocabulary."),
    "labels": (labels, "People's verdict on each clip and tag that they gave evidence on. Any other pair is unknown."),
    "suggestions": (suggestions, "The machine's guesses, which people have not settled. They are not labels."),
    "votes": (votes, "Each tag that a player typed and each answer that they gave, oldest first."),
}


def pair_columns(dataset: Dataset, clip_ids: Ids, tag_ids: Ids) -> list[Column]:
    return [
        coded("clip_id", "The clip.", [clip.name for clip in dataset.clips], dataset.clip_places[clip_ids]),
        coded("tag", "The tag.", [tag.name for tag in dataset.tags], dataset.tag_places[tag_ids]),
    ]


def player_column(dataset: Dataset, name: str, player_ids: Ids) -> Column:
    players, codes = np.unique(player_ids, return_inverse=True)
    return coded(name, "A pseudonym.", [dataset.pseudonyms[player] for player in players.tolist()], codes)


def source_column(sources: Ids) -> Column:
    return _sets("source", "The kinds of evidence, joined by +.", statements.SOURCES, sources)


def _sets(name: str, meaning: str, members: tuple[str, ...], bits: Ids) -> Column:
    different, codes = np.unique(bits, return_inverse=True)
    sets = ([member for bit, member in enumerate(members) if each >> bit & 1] for each in different.tolist())
    return coded(name, meaning, ["+".join(sorted(each)) for each in sets], codes)


def _tag_number(places: Indices) -> Column:
    return numbers("tag_number", 'The tag\'s number, for readers that take a tag such as "null" for a gap.', places + 1)


def _reasons(dataset: Dataset, keys: Indices) -> Column:
    records, texts = dataset.circumstances
    asked = np.flatnonzero(records["chosen"])
    places = find(keys, dataset.keys(dataset.votes.clips[asked], dataset.votes.tags[asked]))
    bits = np.zeros(len(keys) + 1, np.intp)  # the last place takes the votes whose label is filtered out
    np.bitwise_or.at(bits, places, 1 << records["chosen"][asked].astype(np.intp))
    return _sets("chosen", "Why players were asked, joined by +. Empty if nobody was.", tuple(texts), bits[:-1])


def _scores(dataset: Dataset, keys: Indices) -> Indices:
    found = np.fromiter(chain.from_iterable(tag_scores.scores(dataset.connection)), np.intp).reshape(-1, 3).T
    return _aligned(keys, dataset.keys(found[0], found[1]), found[2], 0)


def _counts(dataset: Dataset, keys: Indices) -> Indices:
    clip_ids, spellings, counts = snapshot.imported_counts(dataset.connection)
    tag_ids = dataset.in_force[spellings]
    found = _aligned(keys, np.where(tag_ids < 0, -1, dataset.keys(clip_ids, tag_ids)), counts, -1)
    return np.where(dataset.labels.sources >> int(Source.IMPORTED) & 1, found, -1)


def _aligned(keys: Indices, others: Indices, values: Indices, default: int) -> Indices:
    """By key: the last value that is given for it."""
    aligned = np.full(len(keys) + 1, default)
    aligned[find(keys, others)] = values
    return aligned[:-1]


def _numbered(games: Indices) -> Indices:
    """From 1, in order of appearance; -1 stays."""
    numbered, played = np.full(len(games), -1), games >= 0
    _, firsts, codes = np.unique(games[played], return_index=True, return_inverse=True)
    numbered[played] = firsts.argsort().argsort()[codes] + 1
    return numbered
