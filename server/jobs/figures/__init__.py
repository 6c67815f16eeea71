"""The standing job that computes the dashboard's figures, from one snapshot."""

import time
from collections import Counter
from collections.abc import Iterator
from typing import Any

import numpy as np

from earmark.game.categories import CATEGORIES, category_of
from earmark.game.merges import propose
from earmark.server.jobs.figures.agreement import agreement_by_tag
from earmark.server.jobs.figures.growth import coverage, harvest
from earmark.server.progress import Progress
from earmark.server.store import Campaign, Connection, census, clip_records, figures, findings, outlook, tags
from earmark.server.store.figures import Figures

MOST_MERGES = 200


def run(campaign: Campaign, _progress: Progress) -> None:
    started = time.time()
    with campaign.db.read() as connection:
        seen = figures.revisions_now(connection)
        every_tag = tags.all_tags(connection)
        words, hearings = census.words(connection), census.hearings(connection)
        settled, suggested = census.settled(connection), census.suggested(connection)
        clips = clip_records.sizes(connection).clips
        rounds, players = census.rounds(connection), list(_player_rows(connection))
        audit, forecast = findings.audit(connection), outlook.outlook(connection)
    in_force = [tag for tag in every_tag if tag.merged_into is None and not tag.blocked]
    size = max((tag.id for tag in every_tag), default=0) + 1
    labelled = settled[settled["yes"]]
    uses, labels, suggestions = (np.bincount(rows["tag"], minlength=size) for rows in (words, labelled, suggested))
    typing, answers = agreement_by_tag(words, hearings, size)
    columns = [column.tolist() for column in (uses, labels, suggestions, *typing, *answers)]
    tag_rows = [(tag.id, *(None if np.isnan(c[tag.id]) else c[tag.id] for c in columns)) for tag in in_force]
    found = Figures(
        people=len(np.unique(words["player"][words["player"] > 0])),
        labels=len(labelled),
        coverage=coverage(words, labelled, suggested, clips),
        harvest=harvest(words, hearings, settled),
        rounds=rounds,
        categories=_categories(in_force, columns[1], columns[2]),
        merges=_merges(in_force, columns[0]),
        audit={"all": audit["overall"], **audit["origins"]} if audit["overall"] else {},
        outlook=forecast,
        revisions=seen,
        at=started,
        seconds=time.time() - started,
    )
    with campaign.db.write() as connection:
        figures.save(connection, found, tag_rows, players)


def _player_rows(connection: Connection) -> Iterator[tuple[Any, ...]]:
    words, seconds = census.words_by_player(connection), census.seconds_by_player(connection)
    checks, estimates = census.checks_by_player(connection), findings.players(connection)
    for player in words.keys() | seconds.keys():
        estimate = estimates.get(player, {})
        precision = estimate["precision"] if estimate.get("typed") else None
        accuracy = estimate["accuracy"] if estimate.get("answers") else None
        yield player, words.get(player, 0), seconds.get(player, 0), precision, accuracy, *checks.get(player, (0, 0))


def _categories(in_force: list[tags.Tag], labels: list[int], suggestions: list[int]) -> dict[str, tuple[int, int]]:
    by_people: Counter[str] = Counter()
    by_machine: Counter[str] = Counter()
    for tag in in_force:
        if labels[tag.id] or suggestions[tag.id]:
            category = category_of(tag.name, tag.category) or "other"
            by_people[category] += labels[tag.id]
            by_machine[category] += suggestions[tag.id]
    return {category: (by_people[category], by_machine[category]) for category in (*CATEGORIES, "other")}


def _merges(in_force: list[tags.Tag], uses: list[int]) -> list[tuple[int, int, str]]:
    ids = {tag.name: tag.id for tag in in_force}
    proposed = propose({name: uses[tag] for name, tag in ids.items()})
    return [(ids[merge.tag], ids[merge.into], merge.reason) for merge in proposed[:MOST_MERGES]]
