"""`earmark import`: audio, clips, tags, features and votes."""

import codecs
from pathlib import Path
from typing import Any

import click

from earmark.server.cli.console import data_folder, json_option, open_campaign, progress_bar, report
from earmark.server.errors import InputError


def _known_encoding(_context: click.Context, _option: click.Parameter, name: str | None) -> str | None:
    try:
        return codecs.lookup(name).name if name else None
    except LookupError as error:
        raise click.BadParameter(f"{name} is not an encoding.") from error


table_argument = click.argument("table", type=click.Path(exists=True, dir_okay=False, path_type=Path))
encoding_option = click.option(
    "--encoding", callback=_known_encoding, help="The table's, if it is not UTF-8, UTF-16 or Windows-1252."
)


def unknown_option(default: str | None = "refuse") -> Any:
    choices = click.Choice(["refuse", "skip", "add"])
    return click.option("--unknown", type=choices, default=default, help="What to do with clips that are not here.")


class Imports(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except click.BadParameter:
            # As after any other refusal, `status` can then show that nothing came in.
            data_folder().mkdir(mode=0o700, parents=True, exist_ok=True)
            raise
        except MemoryError as error:
            raise InputError("This machine has too little memory for the table. Import it in parts.") from error


@click.group("import", cls=Imports)
def command() -> None:
    """Bring in audio, or a table of clips, tags, features or votes.

    Running an import again adds nothing twice.
    """


@command.command()
@click.argument("paths", nargs=-1, required=True, type=click.Path(exists=True, readable=False, path_type=Path))
@click.option(
    "--metadata",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="A clips table. Its clip_id is adopted, and its path is relative to the table.",
)
@click.option("--seconds", type=float, default=30, help="The length of a clip.")
@click.option("--clips-per-track", type=int, default=1, help="At most this many, where a track is long enough.")
@click.option("--genres/--no-genres", default=True, help="Take the files' genre tags as labels.")
@encoding_option
@json_option
def audio(paths: tuple[Path, ...], as_json: bool, **options: Any) -> None:
    """Cut clips from audio files and folders, and compute their features."""
    from earmark.server.library.audio import import_audio

    with progress_bar("Importing", "files") as progress:
        summary = import_audio(open_campaign(), paths, progress, **options)
    if not summary["added"] + summary["present"] + summary["copies"]:
        if as_json:
            report(summary, "", as_json)
        raise InputError("\n".join([*_skipped(summary), "No usable audio file was found."]))
    _report(summary, [*_audio_lines(summary), "Next: earmark serve"], as_json)


@command.command()
@table_argument
@click.option("--audio/--no-audio", "with_audio", default=True, help="Also import the listed files that are there.")
@encoding_option
@json_option
def clips(table: Path, with_audio: bool, encoding: str | None, as_json: bool) -> None:
    """Name and describe clips: clip_id[,path,artist,album,title,licence]."""
    from earmark.server.library.clips import listed_files, read_clips, store_clips

    campaign = open_campaign()
    with progress_bar("Importing", "rows") as progress:
        listed = read_clips(table, encoding, progress)
        summary = store_clips(campaign, listed)
    lines = [f"Added {_many(summary['added'], 'clip')} and updated {summary['updated']:,}.{_present(summary)}"]
    if with_audio and (files := listed_files(table, listed)):
        from earmark.server.library.audio import import_audio

        with progress_bar("Importing audio", "files") as progress:
            summary["audio"] = import_audio(campaign, files, progress, metadata=table, encoding=encoding)
        summary["skipped"] = summary["audio"].pop("skipped")
        lines += _audio_lines(summary["audio"])
    _report(summary, [*lines, "Next: earmark import tags FILE"], as_json)


@command.command()
@table_argument
@unknown_option()
@encoding_option
@json_option
def tags(table: Path, as_json: bool, **options: Any) -> None:
    """Trusted labels: clip_id,tag[,count][,answer], or a 0/1 column for each tag."""
    from earmark.server.library.tags import import_tags

    with progress_bar("Importing", "rows") as progress:
        summary = import_tags(open_campaign(), table, progress, **options)
    _report(summary, [_words_line(summary, "label"), "Next: earmark learn, or earmark serve"], as_json)


@command.command()
@table_argument
@unknown_option()
@click.option("--replace", is_flag=True, help="Put these in place of all features that were imported before.")
@encoding_option
@json_option
def features(table: Path, as_json: bool, **options: Any) -> None:
    """Your own features or embeddings: clip_id and number columns, also as Parquet or .npz."""
    from earmark.server.library.features import import_features

    with progress_bar("Importing", "rows") as progress:
        summary = import_features(open_campaign(), table, progress, **options)
    line = f"Stored {_many(summary['columns'], 'feature')} for {_many(summary['added'], 'clip')}.{_present(summary)}"
    _report(summary, [line, "Next: earmark learn"], as_json)


@command.command()
@table_argument
@unknown_option(None)
@encoding_option
@json_option
def votes(table: Path, as_json: bool, **options: Any) -> None:
    """A crowd's raw answers: clip_id,tag,player,answer.

    A file with only yes, one tag for each player and clip, is a forced choice among its tags.
    """
    from earmark.server.library.votes import import_votes

    with progress_bar("Importing", "rows") as progress:
        summary = import_votes(open_campaign(), table, progress, **options)
    kind = "a forced choice among the tags" if summary["forced_choice"] else "yes or no on each tag"
    lines = [_words_line(summary, "vote"), f"They come from {_many(summary['players'], 'player')}, as {kind}."]
    if summary["uncounted"]:
        lines.append(f"Left out {_many(summary['uncounted'], 'row')} marked as not counted.")
    if summary["repeated"]:
        lines.append(f"Left out {_many(summary['repeated'], 'row')} that the same player answered again further down.")
    _report(summary, [*lines, "Next: earmark learn"], as_json)


def _report(summary: dict[str, Any], lines: list[str], as_json: bool) -> None:
    report(summary, "\n".join([*_skipped(summary), *lines]), as_json)


def _skipped(summary: dict[str, Any]) -> list[str]:
    lines = [
        f"Skipped {entry['file']}{f', row {row}' if (row := entry.get('row')) else ''}: {entry['reason']}"
        for entry in summary["skipped"]
    ]
    more = summary.get("skipped_rows", 0) - len(lines)
    lines = [line if line.isprintable() else repr(line)[1:-1] for line in lines]  # a file's name may hold escape codes
    return [*lines, f"Skipped {_many(more, 'more row')}."] if more > 0 else lines


def _audio_lines(summary: dict[str, Any]) -> list[str]:
    labels = f", with {_many(summary['labels'], 'genre label')}" if summary["labels"] else ""
    lines = [
        f"Added {_many(summary['clips'], 'clip')} from {_many(summary['added'], 'file')}{labels}.{_present(summary)}"
    ]
    if summary["not_in_metadata"]:
        lines.append(f"The table has no row for {_many(summary['not_in_metadata'], 'file')}; their own tags were used.")
    if summary["other_files"]:
        lines.append(f"Passed over {_many(summary['other_files'], 'file')} without an audio suffix.")
    return lines


def _words_line(summary: dict[str, Any], noun: str) -> str:
    scope = f"{_many(summary['clips'], 'clip')} and {_many(summary['tags'], 'tag')}"
    new = f" Added {_many(summary['new_clips'], 'clip')} without audio." if summary["new_clips"] else ""
    return f"Added {_many(summary['added'], noun)} on {scope}.{_present(summary)}{new}"


def _present(summary: dict[str, Any]) -> str:
    return f" Already here: {summary['present']:,}." if summary["present"] else ""


def _many(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
