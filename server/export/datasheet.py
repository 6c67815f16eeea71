"""The datasheet, after Gebru et al., "Datasheets for Datasets". Each figure is from the export's own snapshot."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from earmark.engine.agreement import answer_alpha
from earmark.engine.consensus import Source
from earmark.engine.consensus.outcome import LABEL_CONFIDENCE, LABEL_PEOPLE
from earmark.server.export.citation import bibtex, markdown, period, summary
from earmark.server.export.dataset import Dataset
from earmark.server.export.options import SOURCES
from earmark.server.export.splits import SPLITS
from earmark.server.export.written import Written
from earmark.server.store import snapshot

MOST_LISTED = 20

_LABELLING = f"""\
A label is people's verdict on a clip and a tag. Its confidence is the probability of yes, from a model of each
player's reliability that hears no audio. Yes takes a confidence of {LABEL_CONFIDENCE} and {LABEL_PEOPLE} people or a
trusted source; no likewise; anything else is unsure. A person counts once, and repeating a machine's tag counts for
nothing. A pair without a label is unknown: do not train on it as a no. Suggestions are never labels."""

_BIAS = """\
Questions were chosen where the model was `uncertain`, to check a player on a `known` answer, or as an `audit`, at
random among the suggestions. Only the last are a fair sample, and only of the suggestions."""

_READING = """\
CSV files are UTF-8. In pandas, pass `keep_default_na=False, dtype={"clip_id": str}`, or the tag "null" is read as a gap
and the id 007 as 7. A CSV cell that a spreadsheet would run as a formula has an apostrophe put in front.
`sha256sum -c SHA256SUMS` checks the files."""

_TO_COMPLETE = """\
Only the researchers can answer these. Put your names in the citation too, then update the edited files' lines in
`SHA256SUMS`.

- Why was it made, by whom, and who paid for it?
- Where did the music and any imported labels come from, and may they be passed on?
- Who were the players, how were they paid, and was there an ethical review?
- Under which licence is it published, where, and who maintains it?"""


def datasheet(dataset: Dataset, written: Written) -> str:
    sections = {
        "Composition": _composition(dataset),
        "Collection": _collection(dataset),
        "Labelling": _labelling(dataset),
        "Filters": _filters(dataset, written),
        "People": _people(dataset),
        "Files": [_READING, *(f"### `{name}`\n\n{about}" for name, about in written.files.items())],
        "To complete before publishing": [_TO_COMPLETE],
        "Citation": [f"```bibtex\n{bibtex(dataset)}\n```"],
    }
    blocks = [f"# Datasheet: {markdown(dataset.settings.title)}", summary(dataset)]
    for heading, paragraphs in sections.items():
        blocks += [f"## {heading}", *paragraphs]
    return "\n\n".join(blocks) + "\n"


def _table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    cells = [[markdown(value) if isinstance(value, str) else f"{value:,}" for value in row] for row in rows]
    return "\n".join("| " + " | ".join(row) + " |" for row in [headings, ["---"] * len(headings), *cells])


def _composition(dataset: Dataset) -> Iterator[str]:
    labels, places = dataset.labels, dataset.clip_places[dataset.labels.clips]
    rows = []
    for number, split in enumerate(SPLITS):
        own = dataset.splits[places] == number
        clips = [dataset.clips[place] for place in np.flatnonzero(dataset.splits == number).tolist()]
        tagged = int(np.count_nonzero(np.bincount(places[own & (labels.labels > 0)])))
        verdicts = (int((labels.labels[own] == label).sum()) for label in (1, -1, 0))
        rows.append([split, len(clips), len({clip.artist for clip in clips} - {""}), tagged, *verdicts])
    total = ["all", *(sum(column) for column in list(zip(*rows, strict=True))[1:])]
    yield _table(["Split", "Clips", "Artists", "Clips with a yes", "Yes", "No", "Unsure"], [*rows, total])
    unknown = sum(not clip.artist for clip in dataset.clips)
    yield "No artist and no recording is in two splits." + (
        f" Clips whose artist is unknown, and may be in another split too: {unknown:,}." if unknown else ""
    )
    counts = [(tag.name, int(dataset.clips_by_tag[tag.id])) for tag in dataset.labelled_tags]
    if commonest := sorted(counts, key=lambda row: -row[1])[:MOST_LISTED]:
        yield "The commonest tags: " + ", ".join(f"{markdown(name)} ({count:,})" for name, count in commonest) + "."
    licences = Counter(clip.licence or "not stated" for clip in dataset.clips)
    yield _table(["Licence of the audio", "Clips"], licences.most_common(MOST_LISTED))


def _collection(dataset: Dataset) -> Iterator[str]:
    if days := period(dataset):
        heard = snapshot.listening(dataset.connection)
        yield (
            "Two players hear a clip each, describe it to each other and guess whether it is the same. They are also "
            "asked whether suggested tags fit, without seeing each other's answers or the machine's confidence. "
            f"The vocabulary is {'fixed' if dataset.settings.fixed_vocabulary else 'open'}. The votes date from "
            f"{days[0]} to {days[1]}. Games: {heard.games:,}. Listens: {heard.listens:,}, "
            f"{heard.seconds / 3600:,.1f} hours in all."
        )
    else:
        yield "None of this evidence was given in Earmark."
    votes, rows = dataset.votes.sources, []
    for name, meaning in SOURCES.items():
        source = Source[name.upper()]
        counts = int((votes == source).sum()), int((dataset.labels.sources >> source & 1).sum())
        if any(counts):
            rows.append([name, meaning, *counts])
    if rows:
        yield _table(["Source", "Meaning", "Votes", "Labels that rest on it"], rows)
    records, texts = dataset.circumstances
    if reasons := sorted(row for row in zip(texts, np.bincount(records["chosen"]).tolist(), strict=False) if all(row)):
        yield _BIAS
        yield _table(["Chosen as", "Votes"], reasons)


def _labelling(dataset: Dataset) -> Iterator[str]:
    yield _LABELLING
    votes = dataset.votes
    asked = votes.take(votes.counted & np.isin(votes.sources, (Source.VERIFIED, Source.SOLO, Source.VOTES)))
    pairs, places = np.unique(dataset.keys(asked.clips, asked.tags), return_inverse=True)
    yes, no = (np.bincount(places[asked.answers == answer], minlength=len(pairs)) for answer in (1, -1))
    (alpha,), (units,) = answer_alpha(np.zeros(len(pairs), np.intp), yes, no, tags=1)
    if not np.isnan(alpha):
        yield f"Krippendorff's alpha is {alpha:.2f} on the {units:,} questions that two people or more answered."
    if found := dataset.audit:
        yield (
            f"Of {found.asked:,} suggestions drawn at random during the campaign, an estimated {found.precision:.0%} "
            f"were right (95% interval {found.low:.0%} to {found.high:.0%})."
        )


def _filters(dataset: Dataset, written: Written) -> Iterator[str]:
    options = dataset.options
    applied = {
        f"Only labels and suggestions that are at least {options.min_confidence:g} probable.": options.min_confidence,
        f"Only evidence from these sources: {', '.join(sorted(set(options.sources)))}.": options.sources,
        f"Only tags that at least {options.min_clips:,} clips are labelled with.": options.min_clips,
        "Only audit questions' answers, and the labels of the pairs that they were about.": options.audit_only,
    }
    yield " ".join(
        [
            "Merged tags count as one. Blocked tags and retired clips are left out.",
            *(text for text, chosen in applied.items() if chosen),
            *written.notes,
        ]
    )


def _people(dataset: Dataset) -> Iterator[str]:
    players = dataset.votes.players
    here, imported = (np.count_nonzero(np.bincount(players[dataset.votes.imported == each])) for each in (False, True))
    excluded, withdrawn = snapshot.people_left_out(dataset.connection)
    rows = {
        "Voted here": here,
        "Voted in an imported table": imported,
        "Excluded, with all that they gave": excluded,
        "Withdrew, with all that they gave": withdrawn,
    }
    yield _table(["People", "Number"], rows.items())
    version = dataset.settings.consent_version
    consent = f"asks for consent before play (version {version} of its text)" if version else "shows no consent text"
    yield (
        f"People appear under pseudonyms only. The campaign {consent}. Tags are free text: read the vocabulary for "
        "anything personal before publishing."
    )
