"""The collection's clips, each clip's labels, and the evidence behind a label."""

from flask import Blueprint, render_template
from flask.typing import ResponseReturnValue

from earmark.game.harvest import ANSWERS
from earmark.server.errors import InputError
from earmark.server.store import Connection, clip_records, moderation, tag_records, tags
from earmark.server.web.audio import send_clip
from earmark.server.web.research import forms
from earmark.server.web.research.forms import ID, found
from earmark.server.web.visit import campaign

blueprint = Blueprint("clips", __name__, url_prefix="/clips")


@blueprint.get("")
def index() -> str:
    show = forms.choice("show", clip_records.FILTERS)
    with campaign().db.read() as connection:
        listing = clip_records.page(connection, forms.page_number(), forms.text("q"), show)
        labels = clip_records.tags_of(connection, [clip.id for clip in listing.rows])
    return render_template("research/clips.html", listing=listing, labels=labels, show=show)


@blueprint.get(f"/<{ID}:clip>")
def show(clip: int) -> str:
    with campaign().db.read() as connection:
        return render_template(
            "research/clip.html",
            clip=found(clip_records.find(connection, clip)),
            labels=clip_records.labels_of(connection, clip),
            suggestions=clip_records.suggestions_of(connection, clip),
            known=(known := moderation.known_answers(connection, clip)),
            known_tags=tag_records.by_id(connection, list(known)),
        )


@blueprint.get(f"/<{ID}:clip>/audio")
def audio(clip: int) -> ResponseReturnValue:
    return send_clip(clip)


@blueprint.get(f"/<{ID}:clip>/tags/<{ID}:tag>")
def evidence(clip: int, tag: int) -> str:
    with campaign().db.read() as connection:
        return render_template(
            "research/evidence.html",
            clip=found(clip_records.find(connection, clip)),
            tag=found(tag_records.find(connection, tag)),
            label=next((row for row in clip_records.labels_of(connection, clip) if row.tag_id == tag), None),
            suggestion=next((row for row in clip_records.suggestions_of(connection, clip) if row.tag_id == tag), None),
            known=moderation.known_answers(connection, clip).get(tag),
            describers=clip_records.describers(connection, clip),
            listing=clip_records.evidence_page(connection, forms.page_number(), clip, tag),
        )


@blueprint.post(f"/<{ID}:clip>/retire")
def retire(clip: int) -> ResponseReturnValue:
    return forms.moderate(lambda connection, by: moderation.set_retired(connection, by, clip, forms.switch()))


@blueprint.post(f"/<{ID}:clip>/known")
def mark_known(clip: int) -> ResponseReturnValue:
    def mark(connection: Connection, by: int) -> int:
        if not (name := forms.text("tag")):
            raise InputError("Name the tag whose answer you know.")
        existing = moderation.named(connection, name)
        if existing and existing.blocked:
            raise InputError(f"“{existing.name}” is blocked. Unblock it first.")
        tag = existing.id if existing else tags.ids_for(connection, [name], imported=True)[name]
        return moderation.set_known(connection, by, clip, tag, ANSWERS[forms.choice("answer", ANSWERS)])

    return forms.moderate(mark)
