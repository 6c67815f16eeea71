"""`earmark search`."""

from typing import get_args

import click

from earmark.server.cli.console import json_option, open_campaign, printable, report
from earmark.server.library.search.index import Keeper
from earmark.server.library.search.ranking import Among, Filters
from earmark.server.library.search.results import PAGE, Found, search
from earmark.server.progress import unwatched
from earmark.server.store import Campaign, revisions


@click.command("search")
@click.argument("query", nargs=-1, required=True)
@click.option("--limit", "-n", type=click.IntRange(1), default=PAGE, help="Results on a page.")
@click.option("--page", type=click.IntRange(1), default=1)
@click.option("--artist", default="", help="Only this artist's clips.")
@click.option(
    "--among",
    type=click.Choice(get_args(Among)),
    default="all",
    help="labelled: go by people's labels alone. untagged: only clips that nobody has described.",
)
@click.option("--playable", is_flag=True, help="Only clips that have audio.")
@click.option("--expand/--no-expand", default=True, help="Add synonyms, and narrower and broader tags.")
@json_option
def command(
    query: tuple[str, ...],
    limit: int,
    page: int,
    artist: str,
    among: Among,
    playable: bool,
    expand: bool,
    as_json: bool,
) -> None:
    """Find clips by artist, title or description, such as "slow piano no vocals"."""
    campaign = open_campaign(create=False)
    _label_once(campaign)
    index = Keeper(campaign).current(exact=True)
    text, filters = click.format_filename(" ".join(query)), Filters(artist, among, playable)
    with campaign.db.read() as connection:
        found = search(connection, index, text, filters, limit=limit, page=page, expand=expand)
    lines = _describe(found)
    if index.model is None:
        lines.append("Only names and people's labels were searched. Once there are features and tags: earmark learn")
    report(found.as_json(), "\n".join(lines), as_json)


def _label_once(campaign: Campaign) -> None:
    """Tags that were just imported into a new campaign are evidence, and not yet labels."""
    with campaign.db.read() as connection:
        now = revisions.current(connection)
    if now["evidence"] and not now["labels"]:
        from earmark.server.jobs.learning import labels  # slow to import, and seldom needed

        labels.run(campaign, unwatched)


def _describe(found: Found) -> list[str]:
    lines = [f"Read “{typed}” as “{meant}”." for typed, meant in found.query.corrections.items()]
    lines += [f"Nothing matches “{word}”; left it out." for word in found.query.ignored]
    if found.added:
        lines.append("Added: " + ", ".join(f"{addition.tag} ({addition.relation})" for addition in found.added))
    width = max((len(clip.name) for clip, _ in found.results), default=0)
    for clip, score in found.results:
        lines.append(f"{score:.2f}  {clip.name:<{width}}  {' - '.join(filter(None, (clip.artist, clip.title)))}")
    lines.append(f"{len(found.results):,} of {found.total:,} clips; {found.likely:,} fit well.")
    return [printable(line).rstrip() for line in lines]
