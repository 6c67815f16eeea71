"""Uploading music and tables. When all files are there, the worker imports the batch.

Files come in small pieces: a request's body is read on the event loop, where a large one would stall every game.
"""

from typing import Any

from flask import Blueprint, Response, render_template, request

from earmark.server.library import limits, uploads
from earmark.server.library.folders import AUDIO_NAME
from earmark.server.store import clip_records, job_records, jobs
from earmark.server.web.research import forms
from earmark.server.web.visit import accepts, campaign

blueprint = Blueprint("uploads", __name__, url_prefix="/add")

REQUEST_BYTES = 2**20  # also what nginx lets through by default
PIECE_BYTES = 1_000_000
KINDS = ("audio", "clips", "tags", "features", "votes")


@blueprint.get("")
def index() -> str:
    with campaign().db.read() as connection:
        return render_template(
            "research/add.html",
            imports=jobs.recent(connection, 10, "import"),
            sizes=clip_records.sizes(connection),
            audio_name=AUDIO_NAME.pattern.replace(r"\Z", "$"),  # as JavaScript writes it
            file_bytes=uploads.FILE_BYTES,
            piece_bytes=PIECE_BYTES,
            limits=limits,
        )


@blueprint.get(f"/<{forms.ID}:job>/skipped")
def skipped(job: int) -> Response:
    with campaign().db.read() as connection:
        summary = forms.found(job_records.result(connection, "import", job))
    lines = (f"{entry['file']}\t{entry.get('row') or ''}\t{entry['reason']}\n" for entry in summary["skipped"])
    return Response("".join(lines), mimetype="text/plain")


@blueprint.post("/batches")
def begin() -> dict[str, str]:
    return {"batch": uploads.begin(campaign())}


@blueprint.post("/batches/<batch>/files")
@accepts(REQUEST_BYTES)
def receive(batch: str) -> dict[str, int]:
    part, content = forms.choice("part", (uploads.AUDIO, uploads.TABLE)), request.files["piece"].read()
    size, offset = request.form.get("size", len(content), type=int), request.form.get("offset", 0, type=int)
    uploads.store(campaign(), batch, uploads.Piece(part, request.form.get("path", ""), size, offset, content))
    return {"received": offset + len(content)}


@blueprint.post("/batches/<batch>/import")
def start(batch: str) -> dict[str, int]:
    kind = forms.choice("kind", KINDS)
    options = _options(kind)
    name = uploads.seal(campaign(), batch, uploads.AUDIO if kind == "audio" else uploads.TABLE)
    with campaign().db.write() as connection:
        return {"job": jobs.enqueue(connection, "import", batch=batch, content=kind, name=name, options=options)}


def _options(kind: str) -> dict[str, Any]:
    """The keyword arguments of the library's import of this kind."""
    if kind == "audio":
        seconds, clips = request.form.get("seconds", 30, type=int), request.form.get("clips_per_track", 1, type=int)
        return {"seconds": seconds, "clips_per_track": clips, "genres": "genres" in request.form}
    unknown = forms.choice("unknown", ("", "skip", "add"))
    options: dict[str, Any] = {"unknown": unknown} if unknown and kind != "clips" else {}
    return options | ({"replace": "replace" in request.form} if kind == "features" else {})
