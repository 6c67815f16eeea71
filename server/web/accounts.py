"""Registering, signing in and out, and the account page. A guest who registers stays the same player."""

from flask import Blueprint, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from earmark.game.manners import is_abusive
from earmark.server.store import accounts
from earmark.server.store.accounts import BadName, BadPassword
from earmark.server.store.database import Conflict
from earmark.server.store.players import Player
from earmark.server.web import visit
from earmark.server.web.leaders import standing_of
from earmark.server.web.throttle import throttle

blueprint = Blueprint("accounts", __name__)


@blueprint.route("/sign-in", methods=["GET", "POST"])
def sign_in() -> ResponseReturnValue:
    if request.method != "POST":
        return render_template("accounts/sign_in.html", errors={})
    player = _authenticate(request.form.get("name", ""), request.form.get("password", ""))
    if player is None:
        return render_template("accounts/sign_in.html", errors={"password": "The name or the password is wrong."}), 400
    visit.sign_out()  # nothing of the last person at this browser carries over
    visit.sign_in(player)
    return redirect(visit.next_address("/research" if player.is_researcher else "/"), 303)


@blueprint.post("/sign-out")
def sign_out() -> ResponseReturnValue:
    visit.sign_out()
    flash("You are signed out.")
    return redirect("/", 303)


@blueprint.route("/register", methods=["GET", "POST"])
def register() -> ResponseReturnValue:
    guest = visit.visitor()
    if guest and guest.role != "guest":
        return redirect(url_for(".account"), 303)
    visit.require_invitation()
    if request.method != "POST":
        return render_template("accounts/register.html", errors={})
    throttle("sign-in")
    try:
        given = accounts.credentials(request.form.get("name", ""), request.form.get("password", ""))
        if is_abusive(given.name):
            raise BadName("Please choose another name: everyone sees it on the leaderboards.")
        with visit.campaign().db.write() as connection:
            member = (
                accounts.register(connection, guest.id, given)
                if guest
                else accounts.create(connection, given, "member")
            )
    except BadPassword as error:
        errors = {"password": str(error)}
    except BadName as error:
        errors = {"name": str(error)}
    except Conflict:
        errors = {"name": "Someone has just taken that name."}
    else:
        visit.sign_in(member)
        flash(f"Welcome, {member.name}. Your points are safe under that name.")
        return redirect(visit.next_address(url_for(".account")), 303)
    return render_template("accounts/register.html", errors=errors), 400


@blueprint.get("/account")
def account() -> ResponseReturnValue:
    if player := visit.visitor():
        return render_template("accounts/account.html", standing=standing_of(player))
    return redirect(url_for(".sign_in", next=request.path))


@blueprint.route("/account/password", methods=["GET", "POST"])
def change_password() -> ResponseReturnValue:
    player = visit.visitor()
    if player is None or player.role == "guest":
        return redirect(url_for(".sign_in", next=request.path), 303)
    if request.method != "POST":
        return render_template("accounts/password.html", errors={})
    owner = _authenticate(player.name, request.form.get("current", ""))
    if owner is None or owner.id != player.id:
        return render_template("accounts/password.html", errors={"current": "That is not your password."}), 400
    try:
        password_hash = accounts.hashed(request.form.get("password", ""))
    except BadPassword as error:
        return render_template("accounts/password.html", errors={"password": str(error)}), 400
    with visit.campaign().db.write() as connection:
        player = accounts.set_password(connection, player.id, password_hash)
    visit.sign_in(player)
    flash("Your password is changed, and you are signed out everywhere else.")
    return redirect(url_for(".account"), 303)


def _authenticate(name: str, password: str) -> Player | None:
    throttle("sign-in")
    throttle("password", (accounts.login_of(name)[: accounts.NAME_LENGTHS.stop], request.remote_addr))
    return accounts.authenticate(visit.campaign().db, name, password)
