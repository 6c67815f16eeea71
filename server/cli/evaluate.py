"""`earmark evaluate`: the papers' experiments on this collection. Nothing in the campaign is changed."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from earmark.engine.evaluation.collection import Collection, TooLittleData
from earmark.engine.evaluation.report import Report
from earmark.server.cli import evaluate_consensus
from earmark.server.cli.console import json_option, open_campaign, progress_bar, report
from earmark.server.cli.experiments import collection_of, similarities_and_votes
from earmark.server.errors import InputError
from earmark.server.progress import Progress


def _in_a_folder(_context: click.Context, _option: click.Parameter, page: Path | None) -> Path | None:
    if page and not page.parent.is_dir():
        raise click.BadParameter(f"there is no folder {click.format_filename(page.parent)}.")
    return page


page_option = click.option(
    "--report",
    "page",
    type=click.Path(dir_okay=False, writable=True, path_type=Path),
    callback=_in_a_folder,
    help="Also write the tables, with plots, to this HTML file.",
)
seed_option = click.option("--seed", type=click.IntRange(0), default=0, help="For the random splits.")


def _methods(*names: str, usual: tuple[str, ...]) -> Callable[[Any], Any]:
    return click.option(
        "--method", "methods", type=click.Choice(names), multiple=True, default=usual, help="Repeat it for several."
    )


@click.group("evaluate")
def command() -> None:
    """Measure the engine on this collection."""


command.add_command(evaluate_consensus.command)


@command.command()
@_methods("default", "ness", "ness-audio", "sordo", usual=("ness-audio", "ness", "default"))
@click.option("--tags", type=click.IntRange(1), default=200, help="How many commonest tags take part.")
@click.option(
    "--top",
    type=click.IntRange(1),
    multiple=True,
    default=(20, 30, 40, 50, 100),
    help="Also train and score on this many commonest tags. Repeat it for several.",
)
@click.option("--folds", type=click.IntRange(2, 100), default=2, help="By artist.")
@click.option("--shuffles", type=click.IntRange(1, 100), help="[default: 5, or 1 above 5,000 clips]")
@seed_option
@page_option
@json_option
def tagger(page: Path | None, as_json: bool, **options: Any) -> None:
    """Tag held-out artists' clips, as in Ness's tables 1 to 4."""
    from earmark.engine.evaluation.tagging import evaluate_tagger

    collection = _collection()
    _run(lambda progress: evaluate_tagger(collection, progress=progress, **options), page, as_json)


@command.command()
@_methods("default", "sordo", "sordo-hybrid", usual=("sordo", "sordo-hybrid", "default"))
@click.option(
    "--annotated",
    "shares",
    type=click.FloatRange(0, 1, min_open=True, max_open=True),
    multiple=True,
    default=(0.1, 0.2, 0.4, 0.5),
    help="The share of clips that keep their labels. Repeat it for several.",
)
@click.option(
    "--classes", metavar="TAG,TAG...", default="", help="Tags that exclude each other, for tables 4.4 to 4.7."
)
@click.option("--draws", type=click.IntRange(1, 100), help="[default: 3, or 1 above 5,000 clips]")
@seed_option
@page_option
@json_option
def propagation(classes: str, page: Path | None, as_json: bool, **options: Any) -> None:
    """Hide labels and spread the rest, as in Sordo's tables 4.1 to 4.9."""
    from earmark.engine.evaluation.propagation import evaluate_propagation

    collection = _collection()
    named = [name.strip() for name in classes.split(",") if name.strip()]
    _run(lambda progress: evaluate_propagation(collection, classes=named, progress=progress, **options), page, as_json)


@command.command()
@page_option
@json_option
def similarity(page: Path | None, as_json: bool) -> None:
    """Compare similarity with the bonus round's odd-one-out votes."""
    from earmark.engine.evaluation.similarity import evaluate_similarity

    with open_campaign(create=False).db.read() as connection:
        similarities, votes = similarities_and_votes(connection)
    _run(lambda _progress: evaluate_similarity(similarities, votes), page, as_json)


def _collection() -> Collection:
    with open_campaign(create=False).db.read() as connection:
        return collection_of(connection)[0]


def _run(experiment: Callable[[Progress], Report], page: Path | None, as_json: bool) -> None:
    try:
        with progress_bar("Evaluating", "runs") as progress:
            result = experiment(progress)
    except TooLittleData as error:
        raise InputError(str(error)) from error
    report(result.json(), result.text(), as_json)
    if page:
        from earmark.engine.evaluation.page import render_page

        page.write_text(render_page(result), encoding="utf-8")
        click.echo(f"\nThe report is in {click.format_filename(page)}.", err=True)
