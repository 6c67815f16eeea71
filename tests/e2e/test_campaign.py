"""One campaign in real browsers, against a real server and worker: from the owner's link to a download."""

import csv
import io
import json
import re
import zipfile

import pytest
from playwright.sync_api import expect

from earmark.server.web.participants.sound_check import beeps
from support.browser import PHONE, assert_accessible
from support.playing import leave, press, reach, say, start
from support.server import Server
from support.studied import beeps_in

PROLIFIC_ID = "5f3a9c0e1b2d4e6f7a8b9c0d"
OWN_WORD = "zanzibar"


@pytest.fixture
def server(tmp_path):
    with Server(tmp_path / "data") as running:
        yield running


@pytest.fixture
def music(tmp_path):
    folder = tmp_path / "music"
    (folder / "album").mkdir(parents=True)
    for count in range(2, 7):
        (folder / "album" / f"{count} beeps.wav").write_bytes(beeps(count))
    (folder / "broken.mp3").write_text("not audio")
    (folder / "cover.jpg").write_text("a picture")
    return folder


def visit(owner, section):
    owner.get_by_role("navigation", name="Research").get_by_role("link", name=section).click()
    expect(owner.get_by_role("heading", level=1)).to_have_text(section)


def follow(page, name):
    page.get_by_role("link", name=name, exact=True).first.click()


def downloaded(page, name):
    with page.expect_download() as download:
        follow(page, name)
    return download.value.path().read_bytes()


def set_up(owner, music):
    owner.get_by_label("Name").fill("Ada")
    owner.get_by_label("Password").fill("correct horse")
    press(owner, "Create the account")
    follow(owner, "Add your music")
    owner.get_by_label("Choose a folder").set_input_files(music)
    expect(owner.get_by_text("Left out, as not audio: 1 file.")).to_be_visible()
    press(owner, "Upload the audio")
    expect(owner.locator("#imports")).to_contain_text("Added 5 clips from 5 files")
    expect(owner.locator("#imports")).to_contain_text("music/broken.mp3")
    owner.get_by_label("Table", exact=True).set_input_files(
        {"name": "tags.csv", "mimeType": "text/csv", "buffer": b"clip_id,tag\n2 beeps,sparse\n"}
    )
    press(owner, "Upload the table")
    expect(owner.locator("#imports")).to_contain_text("Added 1 label")
    expect(owner.locator("#sizes")).to_contain_text("5 playable")
    assert_accessible(owner)
    visit(owner, "Settings")
    press(owner, "Start from an outline")
    press(owner, "Save settings")
    expect(owner.get_by_text("Fill in the consent text")).to_be_visible()
    consent = owner.get_by_label("Consent text")
    consent.fill(re.sub(r"\[.*?\]", "filled in", consent.input_value()))
    owner.get_by_label("Invitation only").check()
    owner.get_by_label("A verification round every").fill("0")
    press(owner, "Save settings")
    expect(owner.get_by_text("Version 1, in force")).to_be_visible()
    visit(owner, "Invite")
    press(owner, "Create an invitation")
    owner.get_by_label("Minutes of play").fill("0.02")
    owner.get_by_label("Completion code").fill("CDONE")
    press(owner, "Save the study")
    return [owner.get_by_label(name).input_value() for name in ("Invitation link", "Study link")]


def come_from_prolific(window, link):
    page = window(re.sub(r"\{\{%\w+%\}\}", "one", link.replace("{{%PROLIFIC_PID%}}", PROLIFIC_ID)), **PHONE)
    assert_accessible(page)
    with page.expect_request("**/beeps.wav*") as sound:
        press(page, "I agree")
    page.get_by_label("How many beeps").fill(str(beeps_in(page.request.get(sound.value.url).body())))
    press(page, "Continue")
    follow(page, "Go to the game")
    return page


def play_a_round(url, volunteer, participant):
    for page in (volunteer, participant):
        page.goto(f"{url}/?friend=campaigntest")
    start(volunteer, "Join your friend")
    press(participant, "Join your friend")  # the beeps were their sound check
    for page, words in ((volunteer, ["piano", OWN_WORD]), (participant, ["flute"])):
        reach(page, "playing")
        say(page, *words)
    expect(participant.locator("#their-tags")).to_contain_text(OWN_WORD)
    for page in (volunteer, participant):
        page.locator("#same").click()
    reach(volunteer, "reveal")


def export(owner):
    visit(owner, "Export")
    press(owner, "Prepare the export")
    with zipfile.ZipFile(io.BytesIO(downloaded(owner, "Download"))) as archive:
        return {name: archive.read(name).decode() for name in archive.namelist()}


def column(table, name):
    return {row[name] for row in csv.DictReader(io.StringIO(table))}


def test_a_campaign_runs_from_the_first_link_to_a_download(server, window, music):
    owner = window(re.search(r"http\S+/owner/\S+", server.output())[0])
    invitation, study = set_up(owner, music)
    visit(owner, "Overview")

    volunteer = window(invitation)
    press(volunteer, "Accept the invitation")
    press(volunteer, "I agree")
    participant = come_from_prolific(window, study)
    assert volunteer.request.get(f"{server.url}/research").status == 403
    play_a_round(server.url, volunteer, participant)
    expect(owner.locator("#playing .chip")).to_have_count(2)  # without a reload
    follow(participant, "Get your completion code")
    expect(participant.get_by_role("link", name="Return to Prolific")).to_have_attribute(
        "href", re.compile("cc=CDONE$")
    )
    leave(volunteer)
    expect(owner.locator("#rounds")).to_contain_text("1 round")
    assert_accessible(owner)

    follow(owner, "piano")
    owner.get_by_label("Merge into").fill("flu")
    owner.get_by_role("option", name="flute").click()
    press(owner, "Merge")
    press(owner, "Undo")
    expect(owner.get_by_text("Undone: Merged “piano” into “flute”")).to_be_visible()
    owner.get_by_role("link", name="Unsure").click()
    owner.get_by_role("link", name="1 yes, 0 no").click()
    expect(owner.get_by_role("table")).to_contain_text("Typed in a game, with a friend")
    press(owner, "Yes")
    expect(owner.get_by_role("table")).to_contain_text("Marked by a researcher")
    assert_accessible(owner)
    visit(owner, "Payments")
    assert downloaded(owner, "Ids to approve").decode().split() == [PROLIFIC_ID]

    files = export(owner)
    assert len(column(files["clips.csv"], "clip_id")) == 5
    settled = {row["tag"] for row in csv.DictReader(io.StringIO(files["labels.csv"])) if row["label"] == "yes"}
    assert settled == {"sparse", "piano"}
    assert OWN_WORD in column(files["votes.csv"], "tag")
    assert not [name for name, content in files.items() if PROLIFIC_ID in content]

    follow(volunteer, "Your data")
    assert {row["tag"] for row in json.loads(downloaded(volunteer, "Download my data"))["evidence"]} == {
        "piano",
        OWN_WORD,
    }
    volunteer.get_by_label("I understand").check()
    press(volunteer, "Withdraw and delete")
    expect(owner.get_by_role("link", name="Download", exact=True)).to_have_count(0)
    assert not [name for name, content in export(owner).items() if OWN_WORD in content]
    stored = [path for path in server.folder.rglob("*") if path.is_file()]
    assert not [path for path in stored if path.exists() and OWN_WORD.encode() in path.read_bytes()]
