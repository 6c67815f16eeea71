"""The whole loop through the product's own doors: import, play, learn, verify, export.

The database is read only to know what each window hears, and when the worker has caught up.
"""

import csv
from collections import defaultdict
from itertools import islice

import numpy as np
import pytest
from playwright.sync_api import expect

from earmark.server.store import model
from earmark.server.tickets import Tickets
from support.machine import eventually
from support.playing import assert_sounding, leave, next_round, press, reach, say, watch
from support.server import Server
from support.toy import stored

TAG = "shimmering"  # in neither collection's vocabulary
CLIPS_OF_A_GENRE = 14
MOST_ROUNDS = 24  # a coin decides Same, so this many fail less than once in ten thousand runs


def read(path):
    with path.open(newline="", encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


@pytest.fixture(params=["emotify", "demo"])
def music(request, earmark, tmp_path):
    """Fill the campaign with generated music, or with two genres of real music, half of it labelled."""
    if request.param == "demo":
        earmark("demo", "--prepare-only")
        return
    folder = request.getfixturevalue("shared") / "emotify"
    genres = {row["clip_id"]: row["tag"] for row in read(folder / "genres.csv")}
    by_genre = defaultdict(dict)
    for clip in read(folder / "clips.csv"):
        by_genre[genres[clip["clip_id"]]].setdefault(clip["artist"], clip)
    clips = [clip for genre in ("classical", "rock") for clip in islice(by_genre[genre].values(), CLIPS_OF_A_GENRE)]
    table = tmp_path / "genres.csv"
    table.write_text("clip_id,tag\n" + "".join(f"{c['clip_id']},{genres[c['clip_id']]}\n" for c in clips[::2]))
    earmark("import", "audio", *(folder / clip["path"] for clip in clips), "--metadata", folder / "clips.csv")
    earmark("import", "tags", table)


class Pair:
    """Two strangers in two windows."""

    def __init__(self, window, url, campaign):
        self.pages = [window(url), window(url)]
        self._views = [watch(page) for page in self.pages]
        self._tickets = Tickets(campaign.secret)

    def press(self, button):
        for page in self.pages:
            press(page, button)

    def rounds(self):
        """For each round of the game that is starting: its kind and each window's clip. What is left open is passed."""
        for page in self.pages:
            expect(page.locator("#game[data-phase=playing] #company")).to_have_text("Live partner")
        for _ in range(MOST_ROUNDS):
            rounds = [views[-1]["round"] for views in self._views]
            yield rounds[0]["kind"], [self._tickets.clip(round["audio"][0]) for round in rounds]
            self.press("Pass")
            for page in self.pages:
                reach(page, "reveal")
            next_round(*self.pages)


def test_a_typed_tag_becomes_a_label_spreads_is_verified_and_is_exported(music, earmark, campaign, window, tmp_path):
    def about_tag(table):
        return {row.clip_id: row for row in stored(campaign, table) if row.tag == TAG}

    def export(name):
        earmark("export", tmp_path / name)
        files = ("labels", "suggestions", "votes")
        return [[row for row in read(tmp_path / name / f"{file}.csv") if row["tag"] == TAG] for file in files]

    with Server(campaign.folder) as server:
        eventually(lambda: all(clip.ready for clip in stored(campaign, "clips")) and stored(campaign, "runs"))
        names = {clip.id: clip.name for clip in stored(campaign, "clips")}
        pair = Pair(window, server.url, campaign)
        ann, bob = pair.pages

        pair.press("Play")
        pair.press("Yes, I hear it")
        described = next(mine for kind, (mine, theirs) in pair.rounds() if kind == "describe" and mine == theirs)
        for page in pair.pages:
            assert_sounding(page)
            say(page, TAG)
        for page in pair.pages:
            expect(page.locator("#their-tags li")).to_have_text([TAG])
            press(page, "Same")
        expect(ann.locator("#reveal")).to_contain_text("Both right!")
        leave(ann, bob)

        suggested = eventually(lambda: about_tag("suggestions"))
        unheard = suggested.keys() - {listen.clip_id for listen in stored(campaign, "listens")}
        labels, suggestions, _ = export("spread")
        assert [(row["clip_id"], row["label"], row["source"]) for row in labels] == [(names[described], "yes", "typed")]
        origins = {row["clip_id"]: row["origin"] for row in suggestions}
        assert {names[clip] for clip in unheard} <= origins.keys()
        assert set(origins.values()) <= {"neighbours", "svm", "both"}

        pair.press("Play again")
        asked = next(
            mine
            for kind, (mine, _) in pair.rounds()
            if kind == "verify" and mine in unheard and ann.get_by_role("group", name=TAG).count()
        )
        assert closeness_rank(campaign, described, asked) < len(names) / 3
        for page in pair.pages:
            assert_sounding(page)
            for tag in page.locator(".question bdi").all_inner_texts():
                press(page.get_by_role("group", name=tag, exact=True), "Yes" if tag == TAG else "Not sure")
        expect(bob.locator("#reveal tr", has_text=TAG)).to_contain_text("agreed")
        leave(ann, bob)
        eventually(lambda: asked in about_tag("labels") and asked not in about_tag("suggestions"))

    labels, suggestions, votes = export("verified")
    assert {row["clip_id"]: (row["label"], row["source"]) for row in labels} == {
        names[described]: ("yes", "typed"),
        names[asked]: ("yes", "verified"),
    }
    assert names[asked] not in {row["clip_id"] for row in suggestions}
    steps = [(row["clip_id"], row["source"], row["answer"]) for row in votes]
    assert sorted(steps) == sorted([(names[described], "typed", "yes"), (names[asked], "verified", "yes")] * 2)
    assert len({row["player"] for row in votes}) == 2
    assert {row["origin"] for row in votes if row["source"] == "verified"} <= {"neighbours", "svm", "both"}


def closeness_rank(campaign, clip, other):
    """1 if `other` sounds most like `clip` of all the other clips."""
    learned = model.load(campaign)
    here, there = learned.clip_places([clip, other])
    similarity = learned.embedding @ learned.embedding[here]
    return int(np.sum(similarity > similarity[there]))
