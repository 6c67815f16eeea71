import json

from click.testing import CliRunner

from earmark.server.cli import main
from earmark.server.store import accounts, researchers


def with_password(campaign, password, *arguments):
    return CliRunner().invoke(main, ["--data", str(campaign.folder), "researcher", *arguments], input=f"{password}\n")


def test_an_added_researcher_can_sign_in_and_ends_the_owner_link(campaign, earmark):
    assert with_password(campaign, "correct horse", "add", "Ada").exit_code == 0
    assert accounts.authenticate(campaign.db, "ada", "correct horse").is_researcher
    assert json.loads(earmark("researcher", "list", "--json").stdout) == {"researchers": ["Ada"]}
    with campaign.db.write() as connection:
        assert researchers.owner_link(connection) is None


def test_a_reset_replaces_the_password_and_ends_sessions(campaign):
    with_password(campaign, "correct horse", "add", "Ada")
    epoch = accounts.authenticate(campaign.db, "Ada", "correct horse").epoch
    with_password(campaign, "battery staple", "reset", "Ada")
    assert accounts.authenticate(campaign.db, "Ada", "correct horse") is None
    assert accounts.authenticate(campaign.db, "Ada", "battery staple").epoch > epoch


def test_bad_requests_name_their_cause(campaign):
    with_password(campaign, "correct horse", "add", "Ada")
    assert "taken" in with_password(campaign, "correct horse", "add", "ADA").stderr
    assert "8 to 256" in with_password(campaign, "short", "add", "Grace").stderr
    assert "no account" in with_password(campaign, "correct horse", "reset", "Grace").stderr
