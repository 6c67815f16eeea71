"""The one-time link that creates the owner's account. Only a finished form spends it."""

from flask import Blueprint, abort, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from earmark.server.store import accounts, researchers
from earmark.server.web.visit import campaign, sign_in, sign_out

blueprint = Blueprint("owner", __name__)

SPENT = "This link is not valid, or has been used. Sign in, or run `earmark researcher add NAME` on the server."


@blueprint.route(f"{researchers.OWNER_PATH}<token>", methods=["GET", "POST"])
def claim(token: str) -> ResponseReturnValue:
    with campaign().db.read() as connection:
        if not researchers.is_owner_token(connection, token):
            abort(404, SPENT)
    if request.method != "POST":
        return render_template("research/owner.html")
    try:
        given = accounts.credentials(request.form.get("name", ""), request.form.get("password", ""))
        with campaign().db.write() as connection:
            if not researchers.spend_owner_token(connection, token):
                abort(404, SPENT)
            owner = accounts.create(connection, given, "researcher")
    except accounts.BadName as error:
        return render_template("research/owner.html", name_error=str(error)), 400
    except accounts.BadPassword as error:
        return render_template("research/owner.html", password_error=str(error)), 400
    sign_out()
    sign_in(owner)
    return redirect(url_for("research.dashboard.index"), 303)
