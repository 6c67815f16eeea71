"""`earmark export`."""

from pathlib import Path
from typing import Any

import click
import msgspec

from earmark.server.cli.console import json_option, open_campaign, progress_bar, report
from earmark.server.errors import InputError
from earmark.server.export.formats import FORMATS
from earmark.server.export.options import SOURCES, Options
from earmark.server.export.writing import export
from earmark.server.jobs.learning.catch_up import catch_up
from earmark.server.store import Campaign

_FORMATS = "\b\nFormats:\n" + "\n".join(f"  {name:15}{about.description}" for name, about in FORMATS.items())


@click.command("export", epilog=_FORMATS)
@click.argument("folder", type=click.Path(path_type=Path), metavar="DIR")
@click.option("--format", type=click.Choice(list(FORMATS)), default="csv", metavar="NAME", help="See below.")
@click.option(
    "--min-confidence",
    type=click.FloatRange(0, 1),
    default=0.0,
    help="Keep the labels whose yes or no, and the suggestions whose tag, is at least this probable.",
)
@click.option(
    "--source", "sources", type=click.Choice(list(SOURCES)), multiple=True, help="Use only this evidence. Repeatable."
)
@click.option("--min-clips", type=click.IntRange(0), default=0, help="Keep the tags that label this many clips.")
@click.option("--audit-only", is_flag=True, help="Keep only the questions that were drawn at random.")
@click.option("--audio", is_flag=True, help="Include the clips as players heard them.")
@click.option("--features", is_flag=True, help="Include the feature vectors.")
@click.option("--learn/--no-learn", default=True, help="Train first, if the model is older than the evidence.")
@json_option
def command(folder: Path, learn: bool, as_json: bool, **chosen: Any) -> None:
    """Write the campaign as a data set, with splits, checksums and a datasheet.

    It is one consistent snapshot, also while people play. An earlier export in DIR is replaced; no other file is.
    """
    try:
        options = msgspec.convert(chosen, Options)
    except msgspec.ValidationError as error:
        raise InputError(f"Not a valid option: {error}") from error
    campaign = open_campaign(create=False)
    if learn and FORMATS[options.format].uses_model:
        with progress_bar("Learning", "steps") as progress:
            catch_up(campaign, progress)
    if options.audio or FORMATS[options.format].audio_by_split:
        _encode(campaign)
    with progress_bar("Exporting", "steps") as progress:
        found = export(campaign, folder, options, progress)
    counts = [f"{name} {found[name]:,}" for name in ("clips", "tags", "labels", "suggestions", "votes") if found[name]]
    lines = [
        f"Wrote {found['files']:,} files to {click.format_filename(folder)}: {', '.join(counts)}.",
        *found["notes"],
        "Next: complete DATASHEET.md before you publish.",
    ]
    report(found, "\n".join(lines), as_json)


def _encode(campaign: Campaign) -> None:
    """The worker makes the playable clips, but none may have run since the import."""
    from earmark.server.library.playable import encode_clips  # loads the codecs

    try:
        with progress_bar("Encoding", "clips") as progress:
            encode_clips(campaign, progress)
    except InputError as error:
        click.echo(error, err=True)  # the other clips are ready, and the summary counts these
