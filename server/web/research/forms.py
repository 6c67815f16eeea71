"""Reading what the area's lists and forms send, and answering a form with the page that it came from."""

from collections.abc import Callable, Collection
from typing import TypeVar
from urllib.parse import urlencode

from flask import abort, flash, redirect, request, session
from flask.typing import ResponseReturnValue

from earmark.server.errors import InputError
from earmark.server.store import Connection
from earmark.server.web.visit import campaign, next_address, visitor

T = TypeVar("T")

ID = "int(max=2147483647)"  # a route's converter for a row id: a larger number would overflow in the database
LONGEST_TEXT = 200


def text(name: str) -> str:
    """One line from the form or the query."""
    value = " ".join(request.values.get(name, "").replace("\0", "").split())
    if len(value) > LONGEST_TEXT:
        raise InputError(f"That text is longer than the limit of {LONGEST_TEXT} characters.")
    return value


def choice(name: str, options: Collection[str]) -> str:
    """One of the options, by default the first."""
    value = request.values.get(name, next(iter(options)))
    if value not in options:
        raise InputError(f"“{name}” must be one of: {', '.join(filter(None, options))}.")
    return value


def switch() -> bool:
    return choice("to", ("on", "off")) == "on"


def page_number() -> int:
    return request.args.get("page", 1, type=int)


def found(row: T | None) -> T:
    return abort(404, "There is nothing at this address, or it has been deleted.") if row is None else row


def here(**changes: object) -> str:
    """This page's address with some of its query changed. None removes a parameter."""
    query = {name: value for name, value in (request.args.to_dict() | changes).items() if value not in (None, "")}
    return f"{request.path}?{urlencode(query)}".removesuffix("?")


def perform(change: Callable[[Connection], str]) -> ResponseReturnValue:
    """Make a change, and go back to say how it went."""
    try:
        with campaign().db.write() as connection:
            message = change(connection)
    except InputError as error:
        flash(str(error), "error")
    else:
        if message:
            flash(message)
    return redirect(next_address("/research"), 303)


def moderate(step: Callable[[Connection, int], int]) -> ResponseReturnValue:
    """Take a step of moderation as the visitor. The next page offers to undo it."""

    def take(connection: Connection) -> str:
        session["step"] = step(connection, found(visitor()).id)
        return ""

    return perform(take)
