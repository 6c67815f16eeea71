"""The vocabulary: each tag's figures and labels, and merging, renaming, blocking and categorising."""

from flask import Blueprint, render_template, request
from flask.typing import ResponseReturnValue

from earmark.game.categories import CATEGORIES, category_of
from earmark.server.errors import InputError
from earmark.server.store import Connection, figures, moderation, tag_records, tags
from earmark.server.web.research import forms, wording
from earmark.server.web.research.dashboard import fresh_figures
from earmark.server.web.research.forms import ID, found
from earmark.server.web.visit import accepts, campaign

blueprint = Blueprint("tags", __name__, url_prefix="/tags")
blueprint.context_processor(lambda: {"category_of": category_of, "categories": CATEGORIES})

PROPOSALS_SHOWN = 12
MOST_ADDED = 5000


@blueprint.get("")
def index() -> str:
    show, order = forms.choice("show", tag_records.FILTERS), forms.choice("order", tag_records.ORDERS)
    proposed = fresh_figures().merges
    with campaign().db.read() as connection:
        listing = tag_records.page(connection, forms.page_number(), forms.text("q"), show, order)
        proposals = tag_records.still_proposed(connection, proposed)
    return render_template(
        "research/tags.html",
        listing=listing,
        show=show,
        order=order,
        proposals=proposals[:PROPOSALS_SHOWN],
        proposal_count=len(proposals),
    )


@blueprint.get("/names")
def names() -> dict[str, list[str]]:
    """Completion over every tag in force, also those that one person used and players are not offered."""
    with campaign().db.read() as connection:
        return {"tags": [tag.name for tag in tag_records.commonest(connection, 8, forms.text("q"))]}


@blueprint.get(f"/<{ID}:tag>")
def show(tag: int) -> str:
    label = forms.choice("label", ("yes", "unsure", "no"))
    fresh_figures()
    with campaign().db.read() as connection:
        return render_template(
            "research/tag.html",
            tag=found(tag_records.find(connection, tag)),
            spellings=tag_records.spellings(connection, tag),
            label=label,
            counts=tag_records.label_counts(connection, tag),
            listing=tag_records.label_page(connection, forms.page_number(), tag, label),
        )


@blueprint.post("")
@accepts(2**20)
def add() -> ResponseReturnValue:
    def add_lines(connection: Connection) -> str:
        lines = (" ".join(line.replace("\0", "").split()) for line in request.form.get("names", "").splitlines())
        wanted = list(dict.fromkeys(filter(None, lines)))
        if not 1 <= len(wanted) <= MOST_ADDED or max(map(len, wanted)) > forms.LONGEST_TEXT:
            raise InputError(f"Give 1 to {MOST_ADDED:,} tags, one on a line, of up to {forms.LONGEST_TEXT} characters.")
        tags.ids_for(connection, wanted, imported=True)
        return f"Added {wording.count(len(wanted), 'tag')} to the vocabulary."

    return forms.perform(add_lines)


@blueprint.post(f"/<{ID}:tag>/merge")
def merge(tag: int) -> ResponseReturnValue:
    return forms.moderate(lambda connection, by: moderation.merge(connection, by, tag, forms.text("into")))


@blueprint.post("/merge")
def merge_proposed() -> ResponseReturnValue:
    """Only the proposals that were on the page, whatever has been proposed since."""

    def merge_shown(connection: Connection, by: int) -> int:
        shown = forms.text("tags").split()
        proposals = tag_records.still_proposed(connection, figures.load(connection).merges)
        return moderation.merge_all(connection, by, [(tag, into) for tag, into, _ in proposals if str(tag.id) in shown])

    return forms.moderate(merge_shown)


@blueprint.post(f"/<{ID}:tag>/separate")
def separate(tag: int) -> ResponseReturnValue:
    return forms.moderate(lambda connection, by: moderation.separate(connection, by, tag))


@blueprint.post(f"/<{ID}:tag>/keep")
def keep_apart(tag: int) -> ResponseReturnValue:
    return forms.moderate(lambda connection, by: moderation.keep_apart(connection, by, tag))


@blueprint.post(f"/<{ID}:tag>/rename")
def rename(tag: int) -> ResponseReturnValue:
    return forms.moderate(lambda connection, by: moderation.rename(connection, by, tag, forms.text("name")))


@blueprint.post(f"/<{ID}:tag>/block")
def block(tag: int) -> ResponseReturnValue:
    return forms.moderate(lambda connection, by: moderation.set_blocked(connection, by, tag, forms.switch()))


@blueprint.post(f"/<{ID}:tag>/category")
def categorise(tag: int) -> ResponseReturnValue:
    category = forms.choice("category", ("", *CATEGORIES)) or None
    return forms.moderate(lambda connection, by: moderation.set_category(connection, by, tag, category))
