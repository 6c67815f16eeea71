"""A small campaign with a ready deck for every kind of round, and sound that a browser can play."""

import av
import numpy as np
from itsdangerous import URLSafeTimedSerializer
from sqlalchemy import select

from earmark.game.deal import Clip, Question
from earmark.game.deck import Card, Deck, Quiz
from earmark.game.partner import lexicon_of
from earmark.server.store import decks, tags
from earmark.server.store.schema import metadata
from support.stocked import WORDS, stock

RATE = 16_000
SHORTEST = 10  # clip N lasts SHORTEST + N seconds, by which a test knows what a page is playing
MARKUP = "<img src=x onerror=alert(1)>"
QUESTIONS = (
    Question("calm", origin="svm", probability=0.8125),
    Question("distorted guitar", origin="neighbours", probability=0.3125),
    Question(MARKUP, origin="both", probability=0.6875),
)
CHECKS = (Question("music", "known", known=True), Question("speech", "known", known=False))


def furnish(campaign, count=8, questions=QUESTIONS):
    """As `stock`, and each clip is asked about with these `questions`. Every artist's name is markup."""
    stock(campaign, count)
    cards = {}
    for n in range(1, count + 1):
        sound = (float(np.cos(n)), float(np.sin(n)))
        cards[n] = Card(Clip(n, f"Title {n}", MARKUP, "CC0"), words={WORDS[(n - 1) % 8]: 0.9}, sound=sound)
    quizzes = tuple(Quiz(n, questions, (frozenset(),) * len(questions)) for n in cards)
    with campaign.db.write() as connection:
        tags.ids_for(connection, [*WORDS, "harpsichord", *(question.tag for question in questions)], imported=True)
        decks.save(connection, decks.pack(Deck(cards, quizzes, lexicon=lexicon_of(cards.values()))))
    return campaign


def record(campaign, count=8):
    """Give the clips real MP3 audio."""
    for n in range(1, count + 1):
        time = np.arange((SHORTEST + n) * RATE) / RATE
        samples = 0.3 * np.sin(2 * np.pi * 110 * n * time) * np.abs(np.sin(time))
        frame = av.AudioFrame.from_ndarray(samples[None].astype("float32"), format="fltp", layout="mono")
        frame.rate = RATE
        with av.open(str(campaign.audio_path(n)), "w") as file:
            stream = file.add_stream("mp3", rate=RATE, layout="mono")
            file.mux(stream.encode(frame) + stream.encode(None))
    return campaign


def clip_playing(page):
    return round(page.evaluate("audio.duration")) - SHORTEST


def stored(campaign, table, **equal):
    """A table's rows, each with its `tag` by name if it has one."""
    rows = metadata.tables[table]
    query = select(rows).filter_by(**equal).order_by(*rows.primary_key)
    if "tag_id" in rows.c:
        query = query.add_columns(metadata.tables["tags"].c.name.label("tag")).join(metadata.tables["tags"])
    with campaign.db.read() as connection:
        return connection.execute(query).all()


def player_of(page):
    """The id of the person at this page."""
    cookie = page.context.cookies()[0]["value"]
    return URLSafeTimedSerializer("").loads_unsafe(cookie)[1]["player"]
