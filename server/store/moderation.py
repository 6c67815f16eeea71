"""What a researcher can do to tags, clips, players and reports. Each action returns a step that `undo` reverses.

No action touches old evidence. A merged tag always points at a tag that is not itself merged.
"""

import time
from collections.abc import Iterable, Sequence
from typing import Any

from sqlalchemy import Connection, Row, Table, exists, select

from earmark.game.evidence import NO, UNSURE, YES, Evidence
from earmark.server.errors import InputError
from earmark.server.store import steps, testimony
from earmark.server.store.bulk import batches
from earmark.server.store.schema.collection import clips, tags
from earmark.server.store.schema.derived import labels, suggestions
from earmark.server.store.schema.people import players, reports
from earmark.server.store.schema.testimony import evidence
from earmark.server.store.steps import Cell, Changes


def merge(connection: Connection, by: int, tag: int, into: str) -> int:
    source, target = _row(connection, tags, tag), named(connection, into)
    if target is None:
        raise InputError(f"There is no tag “{into}” to merge into. To give the tag that name, rename it.")
    if target.id == source.id:
        raise InputError(f"“{into}” is this tag already, or is merged into it.")
    if target.blocked:
        raise InputError(f"“{target.name}” is blocked. Unblock it before you merge into it.")
    return merge_all(connection, by, [(source, target)])


def merge_all(connection: Connection, by: int, merges: Sequence[tuple[Row[Any], Row[Any]]]) -> int:
    """One step for several (tag, into). No target may be merged, now or by this step."""
    targets = {source.id: target.id for source, target in merges}
    followers = connection.execute(select(tags.c.id, tags.c.merged_into).where(tags.c.merged_into.in_(targets)))
    cells = [Cell("tags", follower, "merged_into", tag, targets[tag]) for follower, tag in followers]
    cells += (Cell("tags", source.id, "merged_into", source.merged_into, target.id) for source, target in merges)
    summary = "Merged " + ", ".join(f"“{source.name}” into “{target.name}”" for source, target in merges)
    return _take(connection, by, "merge", summary, cells, *targets, *targets.values())


def separate(connection: Connection, by: int, tag: int) -> int:
    row = _row(connection, tags, tag)
    cell = Cell("tags", tag, "merged_into", row.merged_into, None)
    return _take(connection, by, "merge", f"Made “{row.name}” a tag of its own again", [cell], tag)


def keep_apart(connection: Connection, by: int, tag: int) -> int:
    row = _row(connection, tags, tag)
    cell = Cell("tags", tag, "kept_apart", row.kept_apart, True)
    return _take(connection, by, "keep", f"Kept “{row.name}” as a tag of its own", [cell], tag)


def rename(connection: Connection, by: int, tag: int, name: str) -> int:
    """The old name stays as a spelling that is merged into the tag, so that typing or importing it still counts."""
    row = _row(connection, tags, tag)
    if name in ("", row.name):
        raise InputError("Type the tag's new name.")
    if row.merged_into is not None:
        raise InputError(f"“{row.name}” is merged into another tag. Separate it before you rename it.")
    if connection.scalar(select(tags.c.id).where(tags.c.name == name)) is not None:
        raise InputError(f"There is a tag “{name}” already. Merge into it instead.")
    spelling = connection.execute(tags.insert().values(name=name, merged_into=tag).returning(tags.c.id)).scalar_one()
    aside = f"\n{tag}"  # names are unique at every moment, so a swap takes three moves
    cells = [
        Cell("tags", tag, "name", row.name, aside),
        Cell("tags", spelling, "name", name, row.name),
        Cell("tags", tag, "name", aside, name),
        Cell("tags", spelling, "merged_into", tag, tag),  # changes nothing, but an undo checks that it still holds
    ]
    return _take(connection, by, "rename", f"Renamed “{row.name}” to “{name}”", cells, tag, spelling)


def set_category(connection: Connection, by: int, tag: int, category: str | None) -> int:
    row = _row(connection, tags, tag)
    summary = f"Put “{row.name}” under {category}" if category else f"Cleared the category of “{row.name}”"
    return _take(connection, by, "category", summary, [Cell("tags", tag, "category", row.category, category)], tag)


def set_blocked(connection: Connection, by: int, tag: int, blocked: bool) -> int:
    row = _row(connection, tags, tag)
    summary = f"{'Blocked' if blocked else 'Unblocked'} “{row.name}”"
    return _take(connection, by, "block", summary, [Cell("tags", tag, "blocked", row.blocked, blocked)], tag)


def set_retired(connection: Connection, by: int, clip: int, retired: bool) -> int:
    row = _row(connection, clips, clip)
    summary = f"{'Retired' if retired else 'Brought back'} clip {row.name}"
    return _take(connection, by, "retire", summary, [Cell("clips", clip, "retired", row.retired, retired)])


def set_excluded(connection: Connection, by: int, player: int, excluded: bool) -> int:
    row = _row(connection, players, player)
    if row.role == "researcher" and excluded:
        raise InputError("A researcher cannot be excluded.")
    summary = f"{'Excluded' if excluded else 'Readmitted'} {row.name}"
    return _take(connection, by, "exclude", summary, [Cell("players", player, "excluded", row.excluded, excluded)])


def set_handled(connection: Connection, by: int, report: int, handled: bool) -> int:
    row = _row(connection, reports, report)
    summary = f"{'Closed' if handled else 'Reopened'} report {report}"
    return _take(connection, by, "report", summary, [Cell("reports", report, "handled", row.handled, handled)])


def set_known(connection: Connection, by: int, clip: int, tag: int, answer: int) -> int:
    """Mark the true answer, which settles the label and checks players. UNSURE clears it."""
    tag = _row(connection, tags, tag).merged_into or tag
    clip_name, name = _row(connection, clips, clip).name, _row(connection, tags, tag).name
    before = known_answers(connection, clip).get(tag, UNSURE)
    if before == answer:
        raise InputError("That is so already, and nothing was changed.")
    testimony.append(connection, [Evidence(name, clip, by, "researcher", answer, time.time())])
    verdict = {YES: "Marked yes as", NO: "Marked no as", UNSURE: "Cleared"}[answer]
    summary = f"{verdict} the known answer to “{name}” on clip {clip_name}"
    return steps.record(connection, by, "known", summary, Changes(tags=[tag], known=(clip, tag, before, answer)))


def known_answers(connection: Connection, clip: int) -> dict[int, int]:
    """By tag, merges applied: the last that any researcher said."""
    said = (
        select(evidence.c.tag_id, tags.c.merged_into, evidence.c.answer)
        .join(tags)
        .where(evidence.c.clip_id == clip, evidence.c.source == "researcher")
        .order_by(evidence.c.id)
    )
    last = {merged_into or tag: answer for tag, merged_into, answer in connection.execute(said)}
    return {tag: answer for tag, answer in last.items() if answer != UNSURE}


def undo(connection: Connection, by: int, step: int) -> str:
    """Returns the step's summary."""
    row, changes = steps.mark_undone(connection, step)
    steps.write(connection, steps.reverse(changes.cells))
    if changes.known:
        clip, tag, before, after = changes.known
        subject = _row(connection, tags, tag)
        if subject.merged_into or known_answers(connection, clip).get(tag, UNSURE) != after:
            raise InputError(steps.CHANGED_SINCE)
        testimony.append(connection, [Evidence(subject.name, clip, by, "researcher", before, time.time())])
    if row.action == "rename":
        drop_unused(connection, changes.tags[1:])
    target = tags.alias()
    chained = select(tags.c.id).join(target, target.c.id == tags.c.merged_into).where(target.c.merged_into.is_not(None))
    if connection.scalar(chained.limit(1)) is not None:
        raise InputError(steps.CHANGED_SINCE)
    return str(row.summary)


def named(connection: Connection, name: str) -> Row[Any] | None:
    """The tag that this name stands for, after merges."""
    row = connection.execute(select(tags).where(tags.c.name == name)).first()
    return _row(connection, tags, row.merged_into) if row and row.merged_into else row


def drop_unused(connection: Connection, candidates: Iterable[int]) -> set[int]:
    """Delete those of these tags that nothing rests on: no evidence, no import and no tag merged into them."""
    follower = tags.alias()
    unused = select(tags.c.id).where(
        ~tags.c.imported,
        ~exists().where(evidence.c.tag_id == tags.c.id),
        tags.c.id.not_in(select(follower.c.merged_into).where(follower.c.merged_into.is_not(None))),
    )
    dropped: set[int] = set()
    for batch in batches(candidates):
        # A second pass finds the tags whose last follower the first one deleted.
        while gone := connection.scalars(unused.where(tags.c.id.in_(batch))).all():
            for table in (labels, suggestions):
                connection.execute(table.delete().where(table.c.tag_id.in_(gone)))
            connection.execute(tags.delete().where(tags.c.id.in_(gone)))
            dropped.update(gone)
    return dropped


def _take(connection: Connection, by: int, action: str, summary: str, cells: list[Cell], *named_tags: int) -> int:
    if all(cell.before == cell.after for cell in cells):
        raise InputError("That is so already, and nothing was changed.")
    steps.write(connection, cells)
    return steps.record(connection, by, action, summary, Changes(cells, named_tags))


def _row(connection: Connection, table: Table, row: int) -> Row[Any]:
    found = connection.execute(select(table).where(table.c.id == row)).first()
    if found is None:
        raise InputError(f"There is no such {table.name.removesuffix('s')} any more.")
    return found
