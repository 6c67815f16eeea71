"""`earmark simulate`. Nothing in the campaign is changed."""

from collections.abc import Callable
from pathlib import Path

import click
import numpy as np

from earmark.engine.arrays import Indices, sample_rows
from earmark.engine.evaluation.collection import FEWEST_CLIPS
from earmark.engine.evaluation.page import render_page
from earmark.server.cli.console import json_option, open_campaign, progress_bar, report
from earmark.server.cli.evaluate import page_option
from earmark.server.cli.experiments import collection_of
from earmark.server.cli.plan import a_number
from earmark.server.errors import InputError
from earmark.server.library.numbers import parse_answer
from earmark.server.library.table import Table, cleaned, quoted
from earmark.server.simulator import study as studies
from earmark.server.simulator.players import CHEATS, Cheat
from earmark.server.simulator.world import KnownTags, RealAnswers, World
from earmark.server.store import corpus

MOST_CLIPS, MOST_TAGS = 5000, 200  # of a larger collection, a sample of the clips and the commonest tags
_SHARE = click.FloatRange(0, 1)


@click.command("simulate")
@click.option(
    "--listens", type=click.FloatRange(0.5, 20), callback=a_number, default=6.0, help="For each clip, on average."
)
@click.option("--players", type=click.IntRange(4, 5000), default=100)
@click.option("--seeds", type=click.IntRange(1, 50), default=1, help="Campaigns to average.")
@click.option(
    "--target",
    type=click.FloatRange(0.01, 1),
    callback=a_number,
    default=0.8,
    help="The F1 at which listens are compared.",
)
@click.option(
    "--recall",
    type=_SHARE,
    callback=a_number,
    default=KnownTags.recall,
    help="The chance that a listen yields a true tag.",
)
@click.option(
    "--wrong-tags", type=click.FloatRange(0, 10), callback=a_number, default=KnownTags.wrong_tags, help="In one listen."
)
@click.option("--accuracy", type=_SHARE, callback=a_number, default=KnownTags.accuracy, help="Of a yes or no.")
@click.option("--cheat", type=click.Choice(CHEATS), help="How some of the players behave.")
@click.option("--cheat-share", type=_SHARE, callback=a_number, default=0.3)
@click.option(
    "--answers",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="Draw real people's answers from this table: clip_id and a 0/1 column for each tag, one row a person.",
)
@click.option("--parts", is_flag=True, help="Also show what each part of the loop contributes.")
@page_option
@json_option
def command(
    listens: float,
    players: int,
    seeds: int,
    target: float,
    cheat: Cheat | None,
    cheat_share: float,
    answers: Path | None,
    parts: bool,
    page: Path | None,
    as_json: bool,
    **rates: float,
) -> None:
    """Play a campaign with simulated players, and plot quality against listens.

    This collection's labels are taken as the truth, and the simulated campaign starts with none. Without --report,
    the plot goes to simulation.html in the data folder.
    """
    campaign = open_campaign(create=False)
    page = page or campaign.folder / "simulation.html"
    with campaign.db.read() as connection:
        collection, found = collection_of(connection)
    if answers:
        rows, world = _real_answers(answers, found)
        method = "Each listen is a real person's answers, drawn from half of a clip's; the other half judges."
    else:
        rows = _sample(np.flatnonzero(collection.labels.any(axis=1)), "features and a label")
        truth = collection.labels[rows]
        known = KnownTags(truth[:, np.sort(np.argsort(-truth.sum(axis=0), kind="stable")[:MOST_TAGS])], **rates)
        world = lambda _seed: known  # noqa: E731
        method = (
            f"A listen yields each true tag with chance {known.recall:g}, and {known.wrong_tags:g} wrong tags; "
            f"answers are {known.accuracy:.0%} right."
        )
    if cheat:
        method += f" Of Earmark's players {cheat_share:.0%} cheat ({cheat}); the baselines' are honest."
    artists = [found.artists[row] for row in rows]
    part = found._replace(ids=np.arange(len(rows)), names=[], artists=artists, features=found.features[rows])
    study = studies.Study(part, world, listens, players, tuple(range(seeds)), cheat, cheat_share)
    with progress_bar("Simulating", "trainings") as progress:
        curves = study.earmark(progress) | (study.parts(progress) if parts else {}) | study.baselines()
    result = studies.report(study, curves, target, f"{method} Every round costs two listens.")
    page.write_text(render_page(result), encoding="utf-8")
    report(result.json() | {"simulated": True}, result.text(), as_json)
    click.echo(f"\nThe plot is in {click.format_filename(page)}.", err=True)


def _sample(rows: Indices, having: str) -> Indices:
    if len(rows) < FEWEST_CLIPS:
        raise InputError(f"A simulation needs {FEWEST_CLIPS} clips with {having}, and there are {len(rows)}.")
    return rows[sample_rows(len(rows), MOST_CLIPS)]


def _real_answers(path: Path, found: corpus.Corpus) -> tuple[Indices, Callable[[int], World]]:
    table, row_of = Table(path), {name: row for row, name in enumerate(found.names)}
    columns = table.value_columns()
    if not 0 < len(columns) <= MOST_TAGS:
        raise InputError(f"{table.file} needs from 1 to {MOST_TAGS} columns of answers beside clip_id.")
    about, said = [], []
    for number, cells in table.rows():
        given = [parse_answer(cells[column]) for column in columns]
        if None in given:
            table.faults.add(number, f"the answer {quoted(cells[columns[given.index(None)]])} is not 0 or 1")
        about.append(row_of.get(cleaned(cells[table.clip]), -1))
        said.append([answer == 1 for answer in given])
    clips, ticks = np.array(about), np.array(said)
    rows = _sample(np.flatnonzero(np.bincount(clips[clips >= 0]) >= 2), "features and two people's answers")
    kept = np.isin(clips, rows)
    places = np.searchsorted(rows, clips[kept])
    return rows, lambda seed: RealAnswers(places, ticks[kept], len(rows), np.random.default_rng(seed))
