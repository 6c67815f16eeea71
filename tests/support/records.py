"""What a campaign has stored, read the plain way."""

import json

from sqlalchemy import text


def selected(campaign, query, **parameters):
    with campaign.db.read() as connection:
        return [tuple(row) for row in connection.execute(text(query), parameters)]


def logged_ids(campaign, game):
    """The id of each move in a game's log, in order."""
    commands = selected(campaign, "SELECT command FROM log WHERE game_id = :game ORDER BY seq", game=game)
    return [move["id"] for (command,) in commands if "id" in (move := json.loads(command))]


def typed(campaign, game):
    query = "SELECT name FROM evidence JOIN tags ON tags.id = tag_id WHERE game_id = :game ORDER BY name"
    return [name for (name,) in selected(campaign, query, game=game)]
