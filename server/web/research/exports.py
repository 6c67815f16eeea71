"""Asking the worker for an export, and downloading it."""

import msgspec
from flask import Blueprint, Response, abort, render_template, request, send_file
from flask.typing import ResponseReturnValue
from werkzeug.utils import secure_filename

from earmark.server.errors import InputError
from earmark.server.export.formats import FORMATS
from earmark.server.export.options import Options
from earmark.server.store import Connection, archives, job_records, jobs
from earmark.server.web.research import forms, wording
from earmark.server.web.visit import campaign, settings

blueprint = Blueprint("exports", __name__, url_prefix="/export")


@blueprint.get("")
def index() -> str:
    with campaign().db.read() as connection:
        exports = jobs.recent(connection, archives.KEPT, "export")
    # The form starts from the last choice, since a researcher often changes one thing and exports again.
    chosen = msgspec.convert(exports[0].arguments["options"], Options) if exports else Options()
    return render_template(
        "research/export.html",
        exports=exports,
        available=archives.available(campaign()),
        formats=FORMATS,
        chosen=chosen,
    )


@blueprint.post("")
def prepare() -> ResponseReturnValue:
    def queue(connection: Connection) -> str:
        if len(jobs.unfinished(connection, ["export"])) >= archives.KEPT:
            raise InputError(f"{archives.KEPT} exports are being prepared already. Wait for one to finish.")
        jobs.enqueue(connection, "export", options=msgspec.to_builtins(_options()))
        return ""

    return forms.perform(queue)


@blueprint.get(f"/<{forms.ID}:job>/download")
def download(job: int) -> Response:
    with campaign().db.read() as connection:
        made = forms.found(job_records.result(connection, "export", job))
    if (archive := archives.available(campaign()).get(made["archive"])) is None:
        abort(410, "This export was deleted, after a withdrawal or to make room. Prepare a new one.")
    name = f"{secure_filename(settings().title).lower() or 'earmark'}-{made['format']}.zip"
    response = send_file(archive, as_attachment=True, download_name=name)
    response.headers["Cache-Control"] = "no-store"
    return response


def _options() -> Options:
    given = {name: request.form[name] for name in Options.__struct_fields__ if request.form.get(name)}
    if not (sources := request.form.getlist("sources")):
        raise InputError("Choose at least one source of evidence.")
    chosen = {
        "format": forms.choice("format", FORMATS),
        "sources": [] if set(sources) == set(wording.SOURCES) else sources,
    }
    try:
        return msgspec.convert(given | chosen, Options, strict=False)
    except msgspec.ValidationError as error:
        raise InputError(f"Not a valid choice: {error}") from error
