"""`earmark researcher`. A password is typed at a prompt or piped in, never an argument that other users could see."""

import sys

import click

from earmark.server.cli.console import json_option, open_campaign, report
from earmark.server.errors import InputError
from earmark.server.store import accounts, researchers


@click.group("researcher")
def command() -> None:
    """Add and list researchers, and reset a password."""


@command.command()
@click.argument("name")
@json_option
def add(name: str, as_json: bool) -> None:
    """Create a researcher's account. The password is asked for, or read from standard input."""
    given = accounts.credentials(name, _password())
    with open_campaign().db.write() as connection:
        accounts.create(connection, given, "researcher")
    report({"researcher": given.name}, f"{given.name} can now sign in at /research.", as_json)


@command.command("list")
@json_option
def list_(as_json: bool) -> None:
    """Name the researchers."""
    with open_campaign(create=False).db.read() as connection:
        names = researchers.names(connection)
    report({"researchers": names}, "\n".join(names) or "None yet. Run `earmark researcher add NAME`.", as_json)


@command.command()
@click.argument("name")
@json_option
def reset(name: str, as_json: bool) -> None:
    """Give a researcher or a player a new password, and sign them out everywhere."""
    database = open_campaign(create=False).db
    with database.read() as connection:
        account = accounts.find(connection, name)
    if account is None:
        raise InputError(f"There is no account named “{name}”. `earmark researcher list` names the researchers.")
    password = accounts.hashed(_password())
    with database.write() as connection:
        accounts.set_password(connection, account.id, password)
    report({"reset": account.name}, f"{account.name} has a new password and is signed out everywhere.", as_json)


def _password() -> str:
    if sys.stdin.isatty():
        return str(click.prompt("Password", hide_input=True, confirmation_prompt=True, err=True))
    return sys.stdin.readline().rstrip("\r\n")
