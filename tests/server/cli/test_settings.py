import json

import pytest


def test_changes_are_kept_with_their_types(earmark, tmp_path):
    (tmp_path / "consent.txt").write_text("Terms\r\nMore\r\n", "utf-8-sig")
    earmark("settings", "title=a=b", "game-seconds=120", "invitation_only=true", "--consent", tmp_path / "consent.txt")
    shown = json.loads(earmark("settings", "--json").stdout)
    expected = {"title": "a=b", "game_seconds": 120, "invitation_only": True, "consent_text": "Terms\nMore"}
    assert shown.items() >= (expected | {"consent_version": 1}).items()


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ("game_seconds=2", "game_seconds"),
        ("colour=red", "colour"),
        ("x", "NAME="),
        ("consent_text=It takes [number] minutes [1].", "where it says [number]."),
    ],
)
def test_one_bad_change_refuses_all(earmark, campaign, change, cause):
    assert cause in earmark("settings", "title=New", change, ok=False).stderr
    assert json.loads(earmark("settings", "--json").stdout)["title"] == "Earmark"
