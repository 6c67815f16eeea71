"""A small campaign with evidence in it, for the researcher's pages."""

import html
import io
import re
import time
import wave
from contextlib import closing

import numpy as np
from sqlalchemy import select

from earmark.game.evidence import YES, Evidence, Listen
from earmark.server.jobs.worker import Lane
from earmark.server.store import consents, players, tags, testimony
from earmark.server.store.schema import metadata

HTML = {"Accept": "text/html"}


def person(campaign, name="Someone", role="guest"):
    with campaign.db.write() as connection:
        return players.create(connection, name, role).id


def say(campaign, player, clip, *words, source="typed", answer=YES, at=None, **circumstances):
    """One listen of 30 s, with these tags typed or answered in it."""
    at = time.time() if at is None else at
    kind = {"typed": "describe", "verified": "verify"}.get(source, source)
    setting = {key: value for key, value in circumstances.items() if key in Listen.__struct_fields__}
    with campaign.db.write() as connection:
        testimony.append(
            connection,
            [Evidence(word, clip, player, source, answer, at, **circumstances) for word in words],
            [Listen(clip, player, kind, at, 30, **setting)],
        )


def tag_ids(campaign):
    with campaign.db.read() as connection:
        return {tag.name: tag.id for tag in tags.all_tags(connection)}


def rows(campaign, table):
    table = metadata.tables[table]
    with campaign.db.read() as connection:
        return connection.execute(select(table).order_by(*table.primary_key)).all()


def insert(campaign, table, **values):
    with campaign.db.write() as connection:
        connection.execute(metadata.tables[table].insert().values(values))


def configure(campaign, **changes):
    with campaign.db.write() as connection:
        return consents.configure(connection, changes)


def words_on(response):
    """A page as it reads."""
    return " ".join(html.unescape(re.sub(r"<[^>]*>", "", response.text)).split())


def submit(client, address, **form):
    """Post a form as a browser does, and read the page that follows."""
    return words_on(client.post(address, data=form, headers=HTML, follow_redirects=True))


def work(campaign, *lanes):
    """Do what the worker would do now in these lanes."""
    with closing(campaign.locks()) as locks:
        for name in lanes:
            lane = Lane(campaign, name)
            while lane.work(locks):
                pass


def beeps_in(sound):
    with wave.open(io.BytesIO(sound)) as file:
        samples = np.frombuffer(file.readframes(file.getnframes()), "<i2")
    return int((np.diff(np.flatnonzero(abs(samples) > 1000)) > 1000).sum()) + 1
