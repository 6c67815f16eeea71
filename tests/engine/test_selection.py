import numpy as np
import pytest

from earmark.engine import selection
from earmark.engine.audit import audit, precision_of
from earmark.engine.estimate import best_estimate, fit_join, learnable_tags, training_labels
from earmark.engine.forecast import Rates, expected, listens_for
from earmark.engine.selection import select
from earmark.server.store.model import Model
from support.said import Said, campaign_so_far


def prior(affinities):
    """`affinities` is (clips, tags), and is taken as it is."""
    table = np.array(affinities, np.float32).T
    join = np.zeros((len(table), 2 + len(table)), np.float32)
    join[:, 0] = 1
    clips, tags = np.arange(table.shape[1]), np.arange(len(table))
    return Model(clips, tags, table, table, (table >= 0.2).astype(np.uint8), table.T, table.T, join)


def chosen(said, affinities, seed=0):
    clips, tags = np.shape(affinities)
    return select(said.fit(clips=clips, tags=tags), prior(affinities), np.arange(clips), np.random.default_rng(seed))


def test_unheard_clips_are_dealt_before_well_described_ones():
    said = campaign_so_far()[0]
    exposure = said.fit(clips=120).exposure[chosen(said, np.full((120, 20), 0.15)).clips]
    assert np.flatnonzero(exposure == 0).max() < np.flatnonzero(exposure > 5).min()


def test_doubtful_questions_come_first_and_settled_ones_never():
    said = Said().trust(0, 0).answer(0, 1, {1: 1, 2: 1, 3: 1}).answer(0, 5, dict.fromkeys(range(7), 0))
    assert chosen(said, [[0.5, 0.5, 0.99, 0.5, 0.01, 0.5]]).questions.tags.tolist() == [3, 2]


def test_a_plain_no_is_put_to_a_third_person_to_become_a_known_answer():
    said = Said().answer(0, 0, {1: -1, 2: -1})
    assert chosen(said, [[0.3]]).questions.tags.tolist() == [0]
    assert not len(chosen(said.answer(0, 0, {3: -1}), [[0.3]]).questions.tags)


def test_audits_are_drawn_without_regard_to_doubt():
    affinities = np.tile([0.5, 0.99], (500, 1))
    drawn = np.concatenate([chosen(Said(), affinities, seed).audits.tags for seed in range(10)])
    assert drawn.mean() == pytest.approx(0.5, abs=0.05)


def test_a_new_tags_suggestion_is_found_in_a_collection_too_large_to_look_through(monkeypatch):
    monkeypatch.setattr(selection, "_CANDIDATES", 60)
    affinities = np.tile([0.01, 0.5], (5000, 1))
    affinities[4321, 0] = 0.25
    found = chosen(Said().round((1, 0, [0]), (2, 0, [0])), affinities)
    assert found.quizzes[0] == found.urgent[0] == 4321
    assert len(found.clips) <= 60


@pytest.mark.parametrize("precision", [0.3, 0.9])
def test_the_audits_interval_holds_the_precision_although_players_err(precision):
    random, held = np.random.default_rng(0), 0
    for _ in range(100):
        right = random.random((150, 2)) < 0.8
        said_yes = right == (random.random((150, 1)) < precision)
        found = precision_of(np.log(4) * np.where(said_yes, 1, -1).sum(axis=1))
        held += found.low <= precision <= found.high
    assert held >= 90


def test_the_overall_audit_follows_the_latest_suggestions():
    said = Said()
    for clip in range(300):
        said.answer(clip, 0, dict.fromkeys((1, 2), 1 if clip < 200 else -1), audit=1)
    found = audit(said.fit(), said.words())
    assert found.overall.high < 0.1
    assert found.by_tag[0].low < 2 / 3 < found.by_tag[0].high


def test_there_is_no_audit_without_random_questions():
    said = Said().answer(0, 0, {1: 1, 2: 1})
    assert audit(said.fit(), said.words()).overall is None


def test_training_takes_peoples_evidence_and_leaves_unheard_clips_unlabelled():
    consensus = Said().round((1, 0, [0, 1]), (2, 0, [0])).round((1, 1, []), (2, 1, [])).fit(clips=3)
    tags = learnable_tags(consensus, 10)
    labelled, labels = training_labels(consensus, np.arange(3), tags)
    assert (tags.tolist(), labelled.tolist()) == ([0], [True, False, False])
    assert labels[0, 0] == pytest.approx(consensus.confidence[0])


def test_the_best_estimate_beats_both_the_audio_and_people_alone():
    said, truth = campaign_so_far(rounds=100)
    consensus, clips, tags = said.fit(clips=100, tags=20), np.arange(100), np.arange(20)
    noisy = 1.5 * truth + np.random.default_rng(0).normal(size=truth.shape)
    affinities = (1 / (1 + np.exp(3 - 0.7 * noisy))).astype(np.float32)
    estimate = best_estimate(consensus, clips, tags, affinities, fit_join(consensus, clips, tags, affinities))
    people = np.full(truth.shape, 0.07)
    people[consensus.clips, consensus.tags] = consensus.confidence
    errors = [np.mean((each - truth) ** 2) for each in (estimate, affinities, people)]
    assert errors[0] < 0.9 * min(errors[1:])


def test_the_forecast_rises_with_listening_and_can_be_inverted():
    covered = [expected(listens, Rates()).covered for listens in np.arange(0, 20, 0.25)]
    assert covered[0] == 0
    assert (np.diff(covered) > 0).all()
    assert expected(listens_for(0.8, Rates()), Rates()).covered == pytest.approx(0.8)
    assert listens_for(0.9, Rates(tags_per_clip=0.5, verifying_share=0)) is None
