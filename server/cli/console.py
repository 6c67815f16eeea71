"""What commands share: the campaign that `--data` names, `--json`, and a progress bar on standard error."""

import json
import logging
import os
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import click

from earmark.server.errors import InputError
from earmark.server.progress import Progress
from earmark.server.store.campaign import DATABASE_FILE, MOVED_FILE, Campaign
from earmark.server.store.database import Database
from earmark.server.store.upgrade import stored_version, upgrade

json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")


def data_folder(default: str = "earmark-data") -> Path:
    return Path(click.get_current_context().find_root().params["data"] or default)


def database_url() -> str | None:
    return os.environ.get("EARMARK_DATABASE_URL") or None


def holds_campaign(folder: Path) -> bool:
    if url := database_url():
        with closing(Database(url)) as database:
            return stored_version(database) is not None
    return (folder / DATABASE_FILE).exists() or (folder / MOVED_FILE).exists()


def open_campaign(*, create: bool = True, default: str = "earmark-data") -> Campaign:
    """Commands that only read pass `create=False`, so that a mistyped folder is an error and not an empty result."""
    folder = data_folder(default)
    if not (create or holds_campaign(folder)):
        place = "The database at EARMARK_DATABASE_URL" if database_url() else folder
        raise InputError(f"{place} holds no campaign. Start one with `earmark import audio FOLDER`, or use --data.")
    if not (create or folder.is_dir()):
        raise InputError(f"There is no folder {folder}. Name the one with the campaign's audio and models by --data.")
    campaign = Campaign(folder, database_url())
    click.get_current_context().call_on_close(campaign.close)
    return campaign


def open_database() -> Database:
    """For a command that only reads, and needs none of the campaign's files."""
    if not ((url := database_url()) and holds_campaign(data_folder())):
        return open_campaign(create=False).db
    database = click.get_current_context().with_resource(closing(Database(url)))
    upgrade(database)
    return database


def report(result: dict[str, Any], text: str, as_json: bool) -> None:
    click.echo(json.dumps(result) if as_json else text)


def printable(line: str) -> str:
    """Names come from files and players, and must not reach the terminal as control sequences."""
    return "".join(filter(str.isprintable, line))


@contextmanager
def progress_bar(description: str, unit: str) -> Iterator[Progress]:
    from tqdm import tqdm

    with tqdm(desc=description, unit=f" {unit}", leave=False, mininterval=0.5) as bar:

        def show(done: int, total: int) -> None:
            bar.total = total
            bar.update(done - bar.n)

        yield show


def start_logging() -> None:
    level = os.environ.get("EARMARK_LOG", "warning").upper()
    if level not in logging.getLevelNamesMapping():
        raise InputError("EARMARK_LOG must be debug, info, warning or error.")
    logging.basicConfig(level=level, format="%(asctime)s %(levelname)s %(name)s: %(message)s")
