import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from random import Random

import numpy as np
import pytest

from earmark.engine.saved import load_model
from earmark.game.dealing import Dealer
from earmark.game.deck import Cue, Listener
from earmark.server.jobs.learning import labels, learn
from earmark.server.progress import unwatched
from earmark.server.store import Campaign, features, findings, model, outlook, revisions, verdicts
from earmark.server.store.schema.collection import clips, tags
from earmark.server.store.schema.people import players
from earmark.server.store.schema.testimony import evidence
from support.collections import generated
from support.taught import Taught, genre_of


def asked(deck):
    return {(quiz.clip, q.tag) for quiz in (*deck.quizzes, *deck.audits, *deck.checks) for q in quiz.questions}


def test_a_new_tag_becomes_a_label_spreads_is_asked_about_and_is_confirmed(any_campaign):
    taught = Taught(any_campaign)
    taught.trust([(clip, genre_of(clip)) for clip in range(9, 21)])
    taught.describe(1, {1: ["zither"], 2: ["zither"]}, company="friend")
    learn(any_campaign)
    label = taught.labels()[1, "zither"]
    assert (label.label, label.source, label.yes) == ("yes", "typed", 2)
    reached = {clip for clip, tag in taught.suggestions() if tag == "zither"}
    assert reached
    assert {genre_of(clip) for clip in reached} == {genre_of(1)}

    deal = Dealer(taught.deck(), Random(0)).deal("verify", [Listener(1), Listener(2)])
    clip = deal.clips[0][0].id
    assert clip in reached
    assert "zither" in [question.tag for question in deal.questions]

    taught.answer(clip, "zither", {1: 1, 2: 1})
    labels.run(any_campaign, unwatched)
    assert (taught.labels()[clip, "zither"].label, taught.labels()[clip, "zither"].source) == ("yes", "verified")
    assert (clip, "zither") not in taught.suggestions()
    assert (clip, "zither") not in asked(taught.deck())


def test_an_empty_campaign_learns_nothing_without_failing(any_campaign):
    assert learn(any_campaign)["cards"] == 0
    assert model.load(any_campaign) is None


@pytest.mark.parametrize("count", [1, 2, 12])
@pytest.mark.parametrize("with_features", [True, False])
def test_clips_are_dealt_with_no_label_and_with_one(campaign, count, with_features):
    taught = Taught(campaign, clips=count, with_features=with_features)
    assert learn(campaign)["cards"] == count
    taught.describe(1, {1: ["piano", "slow"], 2: ["piano"]})
    assert learn(campaign)["yes"] == 1
    assert taught.deck().cards[1].words.keys() == {"piano"}
    assert (model.load(campaign) is not None) == with_features


def test_one_persons_word_is_put_to_others_and_spreads_nowhere(campaign):
    taught = Taught(campaign)
    taught.describe(1, {1: ["zither"], 2: []})
    learn(campaign)
    assert taught.labels()[1, "zither"].label == "unsure"
    assert not taught.suggestions()
    dealer = Dealer(taught.deck(), Random(0))
    assert dealer.deal("verify", [Listener(1), Listener(3)]).kind == "describe"
    (question,) = dealer.deal("verify", [Listener(3), Listener(4)]).questions
    assert (question.tag, question.origin) == ("zither", "people")


def test_repeating_a_stand_in_leaves_no_label_and_no_recording(campaign):
    taught = Taught(campaign)
    for player in (1, 2, 3):
        taught.describe(1, {player: ["piano"]}, company="machine", echo=True)
    learn(campaign)
    assert not taught.labels()
    assert not taught.deck().cards[1].recordings


def test_a_card_holds_what_each_person_typed_and_when(any_campaign):
    taught = Taught(any_campaign)
    taught.describe(3, {1: ["harp", "calm"]}, company="")
    learn(any_campaign)
    (recording,) = taught.deck().cards[3].recordings
    assert (recording.player, recording.cues) == (1, (Cue(3.0, "harp"), Cue(3.0, "calm")))


def test_merging_and_blocking_are_recomputations(any_campaign):
    taught = Taught(any_campaign)
    taught.describe(1, {1: ["strings"], 2: ["violins"]})
    learn(any_campaign)
    assert {row.label for row in taught.labels().values()} == {"unsure"}
    taught.change(tags, tags.c.name == "violins", merged_into=taught.labels()[1, "strings"].tag_id)
    learn(any_campaign)
    assert {pair: row.label for pair, row in taught.labels().items()} == {(1, "strings"): "yes"}
    assert {cue.tag for each in taught.deck().cards[1].recordings for cue in each.cues} == {"strings"}

    taught.change(tags, tags.c.name == "strings", blocked=True)
    labels.run(any_campaign, unwatched)  # the model still knows the tag
    assert not asked(taught.deck())
    assert not any(card.words or card.recordings for card in taught.deck().cards.values())
    learn(any_campaign)
    assert not taught.labels()
    assert not taught.suggestions()


@pytest.mark.parametrize("flag", ["excluded", "withdrawn"])
def test_nothing_is_left_of_a_player_who_is_gone(campaign, flag):
    taught = Taught(campaign)
    taught.describe(1, {1: ["zither", "secret"], 2: ["zither"]})
    learn(campaign)
    assert load_model(model.tagger_path(campaign)).tags == ("zither",)
    taught.change(players, players.c.id == 1, **{flag: True})
    learn(campaign)
    assert {pair: row.label for pair, row in taught.labels().items()} == {(1, "zither"): "unsure"}
    assert not taught.suggestions()
    assert [each.player for each in taught.deck().cards[1].recordings] == [2]
    assert not model.tagger_path(campaign).exists()
    assert len(model.load(campaign).tags) == 0
    assert len(list(campaign.models.glob("run-*"))) == 1
    with campaign.db.read() as connection:
        assert findings.players(connection).keys() == {2}


def test_a_retired_clip_is_neither_dealt_nor_suggested_for(campaign):
    taught = Taught(campaign)
    taught.trust([(clip, genre_of(clip)) for clip in range(1, 17)])
    learn(campaign)
    assert (21, genre_of(21)) in taught.suggestions()
    taught.change(clips, clips.c.id == 21, retired=True)
    learn(campaign)
    assert 21 not in taught.deck().cards
    assert 21 not in {clip for clip, _ in taught.suggestions()}


def test_a_tag_that_cannot_be_heard_stays_a_label_and_is_not_suggested(campaign):
    taught = Taught(campaign)
    taught.trust([(clip, tag) for clip in (1, 5, 9) for tag in ("english", "jazz")] + [(2, "folk"), (6, "folk")])
    learn(campaign)
    assert taught.labels()[1, "english"].label == "yes"
    assert {tag for _, tag in taught.suggestions()} == {"jazz", "folk"}


def test_a_second_run_writes_no_label_and_an_open_model_stays_readable(any_campaign):
    taught = Taught(any_campaign)
    taught.trust([(clip, genre_of(clip)) for clip in range(1, 17)])
    assert learn(any_campaign)["changed"] == 16
    first = model.load(any_campaign)
    labels._MEMORIES.clear()  # as in a new process
    assert learn(any_campaign)["changed"] == 0
    second = model.load(any_campaign)
    assert second.name != first.name
    np.testing.assert_allclose(first.affinities, second.affinities)
    assert second.affinities.shape == (4, 24)
    assert second.estimates[0, second.clip_places([1])[0]] > 0.99


def test_the_audit_rests_on_random_questions_only(any_campaign):
    taught = Taught(any_campaign)
    for clip in range(1, 21):
        taught.answer(clip, "loud", {1: 1, 2: 1}, chosen="audit", origin="svm")
        taught.answer(clip, "soft", {1: -1, 2: -1}, chosen="uncertain", origin="svm")
    learn(any_campaign)
    with any_campaign.db.read() as connection:
        found = findings.audit(connection)
    assert found["overall"]["asked"] == 20
    assert 0.8 < found["overall"]["low"] < found["overall"]["precision"] <= found["overall"]["high"]
    assert found["tags"] == {"loud": found["overall"]}
    assert found["origins"] == {"svm": found["overall"]}


def test_the_outlook_shortens_as_clips_are_covered_and_adopts_the_campaigns_pace(any_campaign):
    taught = Taught(any_campaign, clips=60)
    with any_campaign.db.read() as connection:
        before = outlook.outlook(connection)
    for clip in range(1, 31):
        taught.describe(clip, {clip % 6 + 1: [genre_of(clip)], clip % 5 + 7: [genre_of(clip)]})
    learn(any_campaign)
    with any_campaign.db.read() as connection:
        after = outlook.outlook(connection)
    assert (before["covered"], before["measured"], after["covered"]) == (0, [], 30)
    assert after["rates"]["seconds_per_listen"] == 26
    assert "recall" in after["measured"]
    assert before["hours"] > 0


def test_suggestions_of_both_origins_reach_verification(campaign):
    taught, collection = Taught(campaign, clips=120, with_features=False), generated(clips=120)
    with campaign.db.write() as connection:
        features.save(connection, "imported", list(enumerate(collection.features, 1)))
    taught.trust([(clip + 1, collection.tags[tag]) for clip, tag in np.argwhere(collection.labels[:60]).tolist()])
    learn(campaign)
    dealer, listeners = Dealer(taught.deck(), Random(0)), [Listener(1), Listener(2)]
    origins = {question.origin for _ in range(60) for question in dealer.deal("verify", listeners).questions}
    assert origins >= {"svm", "neighbours", "both"}


def test_learning_from_several_processes_at_once_leaves_one_whole_model(any_campaign):
    taught = Taught(any_campaign)
    taught.trust([(clip, genre_of(clip)) for clip in range(1, 17)])

    def learn_apart(_):
        with closing(Campaign(any_campaign.folder, any_campaign.database_url)) as own:
            return learn(own)["changed"]

    with ThreadPoolExecutor(3) as pool:
        assert sorted(pool.map(learn_apart, range(3))) == [0, 0, 16]
    assert [folder.name for folder in any_campaign.models.glob("run-*")] == [model.load(any_campaign).name]


def test_a_tag_that_is_deleted_during_a_run_does_not_fail_it(campaign, monkeypatch):
    taught = Taught(campaign)
    taught.describe(1, {1: ["secret", "piano"], 2: ["piano"]})
    update = verdicts.update_labels

    def withdraw_first(*arguments):
        with campaign.db.write() as connection:
            connection.execute(evidence.delete().where(evidence.c.player_id == 1))
            connection.execute(tags.delete().where(tags.c.name == "secret"))
            revisions.bump(connection, "moderation")
        return update(*arguments)

    monkeypatch.setattr(verdicts, "update_labels", withdraw_first)
    labels.run(campaign, unwatched)
    assert taught.labels().keys() == {(1, "piano")}


def test_the_command_says_what_it_learnt(campaign, earmark):
    Taught(campaign).trust([(clip, genre_of(clip)) for clip in range(1, 17)])
    assert "4 tags from 16 of 24 clips" in earmark("learn").stdout
    assert json.loads(earmark("learn", "--json").stdout)["yes"] == 16
