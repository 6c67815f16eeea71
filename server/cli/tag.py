"""`earmark tag`: suggestions for audio from outside the collection. Nothing is stored."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click
import numpy as np

from earmark.engine.archive import ArchiveError
from earmark.engine.propagation import ORIGINS
from earmark.engine.saved import SavedModel, load_model
from earmark.server.cli.console import json_option, open_campaign, printable, progress_bar, report
from earmark.server.errors import InputError
from earmark.server.library.analysis import Analysis, Order, analyse
from earmark.server.library.cores import GAVE_UP, on_all_cores
from earmark.server.store import Campaign, corpus
from earmark.server.store.model import tagger_path

CLIP_SECONDS = 30
SIMILAR_CLIPS = 3


@click.command("tag")
@click.argument("files", nargs=-1, required=True, type=click.Path(path_type=Path))
@click.option("--top", "-n", type=click.IntRange(1), help="This many likeliest tags, in place of those suggested.")
@json_option
def command(files: tuple[Path, ...], top: int | None, as_json: bool) -> None:
    """Suggest tags for audio files. Unusable files are skipped and listed, and make the exit status 1."""
    model = _model(open_campaign(create=False))
    results, skipped = [], []
    with progress_bar("Listening", "files") as progress:
        orders = [Order(file, CLIP_SECONDS, 1) for file in files]
        # A lone file can spoil no other, and starting a process would take longer than hearing it.
        analyses = on_all_cores(analyse, orders) if files[1:] else map(analyse, orders)
        for done, (file, analysis) in enumerate(zip(files, analyses, strict=True), 1):
            name = click.format_filename(file)
            if isinstance(analysis, Analysis):
                results.append({"file": name, **_suggest(model, analysis, top)})
            else:
                skipped.append({"file": name, "reason": analysis or GAVE_UP})
            progress(done, len(files))
    if results:
        text = "\n\n".join("\n".join(map(printable, _lines(result))) for result in results)
        report({"results": results, "skipped": skipped}, text, as_json)
    if skipped:
        raise InputError("\n".join(printable(f"{entry['file']}: {entry['reason']}") for entry in skipped))


def _model(campaign: Campaign) -> SavedModel:
    """The last training's model if it can hear a new file. Otherwise one is trained now, on the built-in features."""
    try:
        saved = load_model(tagger_path(campaign))
    except FileNotFoundError:
        return _trained_now(campaign)
    except ArchiveError as error:
        raise InputError(f"{error} Run `earmark learn` to make it anew.") from error
    return saved if saved.feature_sets == (corpus.AUDIO,) else _trained_now(campaign)


def _trained_now(campaign: Campaign) -> SavedModel:
    from earmark.server.jobs.learning.reading import Reader
    from earmark.server.jobs.learning.training import portable, train

    with campaign.db.read() as connection:
        clips = corpus.load(connection, (corpus.AUDIO,))
        if clips is None:
            raise InputError("No clip has audio to compare a file with. Run `earmark import audio` first.")
        reading = Reader().read(connection)
    model = portable(train(reading.consensus, clips, reading.audible), clips, reading.tags)
    if model is None:
        raise InputError("No clip with audio has a label to learn from. Play some games, or run `earmark import tags`.")
    return model


def _suggest(model: SavedModel, analysis: Analysis, top: int | None) -> dict[str, Any]:
    clip = analysis.clips[0]
    probabilities, suggested, origins, neighbours = (
        rows[0] for rows in model.propagator.suggest(clip.features.descriptors[None])
    )
    neighbours = neighbours[neighbours >= 0]
    order = np.argsort(-probabilities, kind="stable")
    chosen = order[model.propagator.audible[order]][:top] if top else order[suggested[order]]
    tags = [
        {
            "tag": model.tags[tag],
            "probability": round(float(probabilities[tag]), 4),
            "origin": ORIGINS[origins[tag]],
            "similar": [model.clips[near] for near in neighbours if model.propagator.labels[near, tag] > 0.5],
        }
        for tag in chosen
    ]
    similar = [model.clips[near] for near in neighbours]
    return {"start": round(clip.start, 2), "seconds": round(clip.seconds, 2), "tags": tags, "similar": similar}


def _lines(result: dict[str, Any]) -> Iterator[str]:
    yield f"{result['file']}  ({result['start']:.0f} s to {result['start'] + result['seconds']:.0f} s)"
    width = max((len(tag["tag"]) for tag in result["tags"]), default=0)
    for tag in result["tags"]:
        like = f"like {', '.join(tag['similar'][:SIMILAR_CLIPS])}" if tag["similar"] else ""
        yield f"  {tag['probability']:.2f}  {tag['tag']:<{width}}  {tag['origin']:<10}  {like}".rstrip()
    if not result["tags"]:
        yield "  No tag is likely enough. --top 5 shows the likeliest."
