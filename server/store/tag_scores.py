"""Sordo's score of a tag on a clip (section 3.2.5), derived from the evidence and never stored.

A person's tag starts at 20 and a propagated one at 10. Every other person's Yes adds one and each No takes one away,
whether it was said in the catalogue or in a game. A person counts once, by their last word. At 0 the tag is gone.
"""

from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import groupby
from operator import itemgetter
from typing import Any, NamedTuple

from sqlalchemy import Connection, Double, Integer, bindparam, cast, literal, null, or_, select, union_all

from earmark.game.evidence import UNSURE, YES
from earmark.server.store.conditions import TAG_AFTER_MERGES
from earmark.server.store.schema.collection import tags
from earmark.server.store.schema.derived import suggestions
from earmark.server.store.schema.people import players
from earmark.server.store.schema.testimony import evidence

PERSONS_TAG = 20
PROPAGATED_TAG = 10
# `chosen` of a catalogue row: the person wrote the tag themselves, or voted on one that the cloud showed.
ANNOTATION, CLOUD = "annotation", "cloud"

_MACHINE = "machine"
_GIVING = ("typed", "imported", "researcher", "votes", "choice")


class Scored(NamedTuple):
    clip_id: int
    tag_id: int  # after merges
    score: int
    given: bool  # a person or an import brought the tag up, and not the machine
    origin: str  # what suggests it now, or did when people were asked
    probability: float | None  # of the suggestion, while it stands
    votes: dict[int, int]  # by player: those cast in the catalogue and not taken back


def scores(connection: Connection) -> Iterator[tuple[int, int, int]]:
    """(clip id, tag id, score) for each score above 0, ordered by clip and then tag."""
    return (pair[:3] for pair in scored_pairs(connection) if pair.score)


def scored_pairs(connection: Connection, clips: Collection[int] | None = None) -> Iterator[Scored]:
    """Each pair with evidence or a suggestion, on these clips or on all. Blocked tags are left out."""
    rows = connection.execute(_EVERYWHERE if clips is None else _ON_CLIPS, {"clips": list(clips or ())})
    for (clip, tag), words in groupby(rows, itemgetter(0, 1)):
        yield _scored(clip, tag, words)


def _scored(clip: int, tag: int, rows: Iterable[Sequence[Any]]) -> Scored:
    origin, probability = "", None
    last: dict[tuple[int | None, str], tuple[int, bool]] = {}
    for _, _, _, player, source, answer, chosen, suggested_by, likelihood in rows:
        if source == _MACHINE:
            origin, probability = suggested_by, likelihood
            continue
        origin = origin or (suggested_by if answer != UNSURE else "")
        last.pop((player, source), None)  # so that the dictionary stays in the order of speaking
        if answer != UNSURE:
            last[player, source] = answer, answer == YES and (source in _GIVING or chosen == ANNOTATION)
    answers = {player: answer for (player, _), (answer, _) in last.items()}
    givers = {player for (player, _), (_, gave) in last.items() if gave}
    start = PROPAGATED_TAG if origin or YES in answers.values() else 0
    if givers:
        start = PERSONS_TAG - 1  # the first giver's Yes is the tag itself, and no vote on it
    votes = {player: answer for (player, source), (answer, _) in last.items() if player and source == "catalogue"}
    return Scored(clip, tag, max(0, start + sum(answers.values())), bool(givers), origin, probability, votes)


def _words(some: bool) -> Any:
    target = tags.alias()
    usable = select(tags.c.id, TAG_AFTER_MERGES.label("target")).join(target, target.c.id == TAG_AFTER_MERGES)
    known = usable.where(~tags.c.blocked, ~target.c.blocked).subquery()
    said = (
        select(evidence.c.clip_id, known.c.target, evidence.c.id.label("turn"))
        .add_columns(*evidence.c["player_id", "source", "answer", "chosen", "origin"], cast(null(), Double))
        .join(known, known.c.id == evidence.c.tag_id)
        .outerjoin(players, players.c.id == evidence.c.player_id)
        .where(players.c.excluded.is_not(True))
        .where(or_(~evidence.c.echo, evidence.c.company.not_in(("replay", "machine"))))
    )
    suggested = (
        select(suggestions.c.clip_id, known.c.target, literal(0), cast(null(), Integer), literal(_MACHINE))
        .add_columns(literal(0), literal(""), suggestions.c.origin, suggestions.c.probability)
        .join(known, known.c.id == suggestions.c.tag_id)
    )
    if some:
        wanted = bindparam("clips", expanding=True, type_=Integer)
        said, suggested = said.where(evidence.c.clip_id.in_(wanted)), suggested.where(suggestions.c.clip_id.in_(wanted))
    return union_all(said, suggested).order_by("clip_id", "target", "turn")


_EVERYWHERE, _ON_CLIPS = _words(some=False), _words(some=True)
