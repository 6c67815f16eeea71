"""The `earmark` command. Each command is a file, imported only when it runs, so that help and status are quick."""

import atexit
import gc
import pkgutil
from pathlib import Path
from typing import Any

import click

from earmark.server.errors import InputError

atexit.register(gc.freeze)  # a last search for garbage would take a tenth of a quick command's time

# name: (module, summary). Each module defines `command`.
COMMANDS = {
    "demo": ("demo", "Serve a ready collection of generated music."),
    "serve": ("serve", "Run the web server and the worker."),
    "status": ("status", "Count clips, players, labels and suggestions."),
    "import": ("imports", "Bring in audio, or a table of clips, tags, features or votes."),
    "work": ("work", "Run a worker by itself, on this machine or another."),
    "researcher": ("researcher", "Add and list researchers, and reset a password."),
    "settings": ("settings", "Show or change the settings of the campaign."),
    "backup": ("backup", "Copy the campaign, consistently, while play goes on."),
    "move": ("move", "Move a SQLite campaign to PostgreSQL."),
    "learn": ("learn", "Turn evidence into labels, train, and choose the next questions."),
    "search": ("search", "Find clips by artist, title or description."),
    "tag": ("tag", "Suggest tags for audio files."),
    "evaluate": ("evaluate", "Measure the engine on this collection."),
    "plan": ("plan", "Forecast coverage for some people and minutes, and the cost of a target."),
    "simulate": ("simulate", "Play a campaign with simulated players, and plot quality against listens."),
    "export": ("export", "Write the campaign as a data set."),
}


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = pkgutil.resolve_name(f"{__name__}.{COMMANDS[cmd_name][0]}:command")
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl([(name, summary) for name, (_, summary) in COMMANDS.items()])

    def invoke(self, ctx: click.Context) -> Any:
        from earmark.server.store.database import StoreUnavailable

        try:
            return super().invoke(ctx)
        except (InputError, StoreUnavailable) as error:
            raise click.ClickException(str(error)) from error
        except BrokenPipeError:
            raise  # click ends quietly when a pipe's reader has had enough
        except OSError as error:
            place = f"{click.format_filename(error.filename)}: " if isinstance(error.filename, str | bytes) else ""
            raise click.ClickException(f"{place}{error.strerror or error}") from error


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"], "show_default": True})
@click.option(
    "--data",
    type=click.Path(file_okay=False, path_type=Path),
    envvar="EARMARK_DATA",
    metavar="DIR",
    help="The campaign's folder: database, audio and models.  [default: ./earmark-data, or EARMARK_DATA]",
)
@click.version_option(package_name="earmark")
def main(data: Path | None) -> None:
    """Turn a folder of music and a few volunteers into a tagged data set."""
