"""`earmark evaluate consensus`: the consensus beside the majority vote, against a table of the truth."""

from pathlib import Path

import click
import numpy as np

from earmark.engine.arrays import Indices
from earmark.engine.consensus import Consensus
from earmark.engine.consensus.testimony import Reals, find, totals
from earmark.engine.evaluation import report as reports
from earmark.server.cli.console import json_option, open_campaign, report
from earmark.server.errors import InputError
from earmark.server.jobs.learning.reading import Reader
from earmark.server.library.numbers import parse_answer
from earmark.server.library.table import Table, cleaned, quoted
from earmark.server.store import clips


@click.command("consensus")
@click.option(
    "--truth",
    required=True,
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="clip_id,tag,answer with yes or no; or clip_id,tag with each clip's one right option.",
)
@json_option
def command(truth: Path, as_json: bool) -> None:
    """Score the consensus and the majority vote against known answers."""
    with open_campaign(create=False).db.read() as connection:
        reading, clip_ids = Reader().read(connection), clips.ids_by_name(connection)
    consensus, tag_ids = reading.consensus, {tag.name: int(reading.in_force[tag.id]) for tag in reading.tags.values()}
    table = Table(truth)
    (clip, tag, answer), exclusive = _read(table, clip_ids, tag_ids)
    score = _choices if exclusive else _answers
    right, majority = (score(consensus, lead, clip, tag, answer) for lead in (consensus.log_odds, _lead(consensus)))
    if not len(right):
        raise InputError(f"{table.file}: nobody has spoken on any of its rows. Run `earmark import votes` first.")
    rows: list[reports.Row] = [
        {"method": "majority vote", "accuracy": float(majority.mean())},
        {"method": "consensus", "accuracy": float(right.mean())},
    ]
    sizes = {"judged": len(right), "without_evidence": len(clip) - len(right)}
    method = "The likeliest option of each clip." if exclusive else "Yes where that is the likelier answer."
    result = reports.Report(
        "Consensus", f"{method} A tie counts by chance.", sizes, [reports.Table("accuracy", "Accuracy", rows)]
    )
    report(result.json() | {"accuracy": rows[1]["accuracy"], "majority": rows[0]["accuracy"]}, result.text(), as_json)


def _read(table: Table, clip_ids: dict[str, int], tag_ids: dict[str, int]) -> tuple[Indices, bool]:
    """Clips, tags and answers, with -1 for a name that the campaign lacks; and whether each clip has one right tag."""
    tag = table.require("tag")
    answer = table.find("answer", besides=[tag])
    rows = {}
    for number, cells in table.rows():
        if not (given := 1 if answer is None else parse_answer(cells[answer])):
            table.faults.add(number, f"the answer {quoted(cells[answer or 0])} is not yes or no")
        rows[cleaned(cells[table.clip]), cleaned(cells[tag])] = given
    columns = np.array([(clip_ids.get(clip, -1), tag_ids.get(name, -1), given) for (clip, name), given in rows.items()])
    one_each = len({clip for clip, _ in rows}) == len(rows) and len({name for _, name in rows}) > 1
    return columns.T, one_each and all(given == 1 for given in rows.values())


def _lead(consensus: Consensus) -> Reals:
    return (consensus.yes - consensus.no + consensus.trusted).astype(np.float64)


def _answers(consensus: Consensus, lead: Reals, clips: Indices, tags: Indices, answers: Indices) -> Reals:
    count, spoken = len(consensus.rates), np.flatnonzero(consensus.sources)
    places = find((consensus.clips * count + consensus.tags)[spoken], np.where(tags < 0, -1, clips * count + tags))
    return np.asarray((np.sign(lead[spoken[places[places >= 0]]]) * answers[places >= 0] + 1) / 2)


def _choices(consensus: Consensus, lead: Reals, clips: Indices, tags: Indices, _answers: Indices) -> Reals:
    """The options are the tags that the truth names."""
    count, chosen = len(consensus.exposure), np.isin(consensus.tags, tags) & (consensus.sources > 0)
    right_tag, best = np.full(count, -1), np.full(count, -np.inf)
    right_tag[clips[clips >= 0]] = tags[clips >= 0]
    clip, lead = consensus.clips[chosen], lead[chosen]
    np.maximum.at(best, clip, lead)
    leading = lead == best[clip]
    leaders = totals(clip, leading, count)
    judged = np.intersect1d(np.flatnonzero(leaders), clips)
    return totals(clip, leading & (consensus.tags[chosen] == right_tag[clip]), count)[judged] / leaders[judged]
