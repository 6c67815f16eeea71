"""Prolific participants: one submission for each time that a person takes a study.

A Prolific id is personal data. It is stored here alone, and only the payment list shows it. It is no secret, as every
study that the person takes learns it, so only the submission's own id opens a submission again.
"""

import secrets
import time
from collections import Counter
from collections.abc import Collection
from typing import Any

from sqlalchemy import Connection, Row, Select, exists, func, select

from earmark.server.store import players as roster
from earmark.server.store.bulk import batches, upsert
from earmark.server.store.paging import Page, page_of
from earmark.server.store.players import Player
from earmark.server.store.schema.derived import player_figures
from earmark.server.store.schema.people import players, submissions
from earmark.server.store.schema.play import games, seats
from earmark.server.store.schema.testimony import evidence, listens

ARRIVED, PLAYING, COMPLETED, NO_CONSENT, NO_SOUND = "arrived", "playing", "completed", "no consent", "no sound"
TO_REVIEW = "to review"  # played for the set time, but excluded: the researcher decides about pay
BEEPS = range(2, 7)
SOUND_TRIES = 2

Submission = Row[Any]

_WITH_PLAYER = select(submissions, players.c.excluded).outerjoin(players, players.c.id == submissions.c.player_id)


def player_behind(connection: Connection, prolific_id: str, study_id: str, session_id: str) -> Player | None:
    """Whose this very submission is. A link never opens a researcher's account."""
    theirs = select(players.c.id).join(submissions).filter_by(prolific_id=prolific_id, study_id=study_id)
    known = connection.scalar(theirs.filter_by(session_id=session_id).where(players.c.role != "researcher"))
    return roster.find(connection, known) if known else None


def came_as(connection: Connection, player: int, prolific_id: str) -> bool:
    theirs = select(submissions.c.id).filter_by(player_id=player, prolific_id=prolific_id)
    return connection.scalar(theirs.limit(1)) is not None


def is_excluded(connection: Connection, prolific_id: str) -> bool:
    """In any study, so that the next one is no way back in."""
    barred = _WITH_PLAYER.where(players.c.excluded | (submissions.c.state == TO_REVIEW))
    return connection.execute(barred.where(submissions.c.prolific_id == prolific_id)).first() is not None


def arrive(connection: Connection, player: int, prolific_id: str, study_id: str, session_id: str) -> int:
    """The submission with these ids, made if it is new. Coming from Prolific counts as an invitation."""
    connection.execute(players.update().where(players.c.id == player).values(invited=True))
    ids = {"prolific_id": prolific_id, "study_id": study_id, "session_id": session_id}
    new = {"player_id": player, "arrived_at": time.time(), "state": ARRIVED, "beeps": secrets.choice(BEEPS)}
    insert = upsert(connection, submissions).values(**ids, **new)
    resume = insert.on_conflict_do_update(index_elements=list(ids), set_={"player_id": player})
    return int(connection.execute(resume.returning(submissions.c.id)).scalar_one())


def find(connection: Connection, submission: int, player: int) -> Submission | None:
    query = _WITH_PLAYER.where(submissions.c.id == submission, submissions.c.player_id == player)
    return connection.execute(query).first()


def change(connection: Connection, submission: int, **columns: Any) -> None:
    connection.execute(submissions.update().where(submissions.c.id == submission).values(**columns))


def check_sound(connection: Connection, submission: Submission, heard: int) -> None:
    if heard == submission.beeps:
        change(connection, submission.id, state=PLAYING)
    else:
        misses = submission.misses + 1
        state = NO_SOUND if misses >= SOUND_TRIES else ARRIVED
        change(connection, submission.id, state=state, misses=misses, beeps=secrets.choice(BEEPS))


def seconds_played(connection: Connection, ids: Collection[int]) -> Counter[int]:
    """For each submission, the time since arrival in games and their lobbies, and on the solo page.

    A game counts once the person has scored, or given a tag or an answer, in it: an idle tab earns nothing.
    """
    played: Counter[int] = Counter()
    length = func.coalesce(seats.c.left_at, time.time()) - games.c.started_at + seats.c.waited
    spoke = exists().where(evidence.c.player_id == seats.c.player_id, evidence.c.game_id == seats.c.game_id)
    for batch in batches(ids):
        chosen = submissions.c.id.in_(batch)
        in_games = (
            select(submissions.c.id, func.sum(length))
            .join(seats, seats.c.player_id == submissions.c.player_id)
            .join(games, games.c.id == seats.c.game_id)
            .where(chosen, games.c.started_at >= submissions.c.arrived_at, (seats.c.score > 0) | spoke)
            .group_by(submissions.c.id)
        )
        alone = (
            select(submissions.c.id, func.sum(listens.c.seconds))
            .join(listens, listens.c.player_id == submissions.c.player_id)
            .where(chosen, listens.c.kind == "solo", listens.c.at >= submissions.c.arrived_at)
            .group_by(submissions.c.id)
        )
        kept = select(submissions.c.id, submissions.c.seconds).where(chosen)
        for submission, seconds in connection.execute(in_games.union_all(alone, kept)):
            played[submission] += round(seconds)
    return played


def page(connection: Connection, number: int) -> Page:
    return page_of(connection, _payments(), number)


def everyone(connection: Connection) -> list[Row[Any]]:
    return list(connection.execute(_payments()))


def detach(connection: Connection, player: int, needed_seconds: float) -> None:
    """For a withdrawal. Someone who has played their time stays on the list, with no link to anything they did."""
    theirs = submissions.c.player_id == player
    rows = connection.execute(_WITH_PLAYER.where(theirs)).all()
    played = seconds_played(connection, [row.id for row in rows])
    for row in rows:
        if (state := standing(row, played[row.id], needed_seconds)) in (COMPLETED, TO_REVIEW):
            change(connection, row.id, player_id=None, state=state, seconds=played[row.id])
    connection.execute(submissions.delete().where(theirs))


def standing(submission: Submission, seconds: float, needed_seconds: float) -> str:
    """Playing for the set time completes a submission, whether or not the person came back for the code."""
    state = COMPLETED if submission.state == PLAYING and seconds >= needed_seconds else str(submission.state)
    return TO_REVIEW if state == COMPLETED and submission.excluded else state


def erase_all(connection: Connection) -> int:
    """Once everyone is paid, nothing needs the ids."""
    return connection.execute(submissions.delete()).rowcount


def _payments() -> Select[Any]:
    figures = player_figures.c
    return (
        _WITH_PLAYER.add_columns(figures.words, figures.checked, figures.correct)
        .outerjoin(player_figures, figures.player_id == submissions.c.player_id)
        .order_by(submissions.c.id.desc())
    )
