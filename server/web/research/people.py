"""Players: how much and how well each has contributed, and excluding one."""

from flask import Blueprint, render_template
from flask.typing import ResponseReturnValue

from earmark.server.store import moderation, player_records
from earmark.server.web.research import forms
from earmark.server.web.research.dashboard import fresh_figures
from earmark.server.web.research.forms import ID, found
from earmark.server.web.visit import campaign

blueprint = Blueprint("people", __name__, url_prefix="/people")


@blueprint.get("")
def index() -> str:
    show, order = forms.choice("show", player_records.FILTERS), forms.choice("order", player_records.ORDERS)
    fresh_figures()
    with campaign().db.read() as connection:
        listing = player_records.page(connection, forms.page_number(), forms.text("q"), show, order)
    return render_template("research/people.html", listing=listing, show=show, order=order)


@blueprint.get(f"/<{ID}:person>")
def show(person: int) -> str:
    with campaign().db.read() as connection:
        return render_template(
            "research/person.html",
            person=found(player_records.find(connection, person)),
            listing=player_records.evidence_page(connection, forms.page_number(), person),
        )


@blueprint.post(f"/<{ID}:person>/exclude")
def exclude(person: int) -> ResponseReturnValue:
    return forms.moderate(lambda connection, by: moderation.set_excluded(connection, by, person, forms.switch()))
