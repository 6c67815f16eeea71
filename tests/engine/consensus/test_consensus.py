import csv

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from earmark.engine.consensus import Company, Source, Words, fit_consensus
from support.said import Said, campaign_so_far

NEW = 100  # a clip that nobody has heard


@pytest.fixture(params=["first round", "later"])
def said(request):
    return Said() if request.param == "first round" else campaign_so_far()[0]


@pytest.mark.parametrize("company", [Company.STRANGER, Company.ACQUAINTANCE])
@pytest.mark.parametrize("outcome", [1, -1])
@pytest.mark.parametrize("tag", [3, 25])
def test_a_tag_that_two_people_give_is_a_label(said, company, outcome, tag):
    assert said.round((30, NEW, [tag]), (31, NEW, [tag]), company, outcome).on(NEW, tag)[0] == 1


def test_a_tag_that_one_gives_and_another_confirms_is_a_label(said):
    said.round((30, NEW, [3]), (31, NEW + 1, [])).answer(NEW, 3, {32: 1})
    assert said.on(NEW, 3)[0] == 1


def test_one_person_makes_no_label_however_often_they_say_it(said):
    for partner in range(31, 36):
        said.round((30, NEW, [3]), (partner, NEW + 1, [])).answer(NEW, 3, {30: 1})
    assert said.on(NEW, 3)[0] == 0


def test_two_friends_who_type_one_word_in_every_round_still_label_the_clips_that_both_heard():
    said = Said()
    for clip in range(0, 24, 3):
        said.round((1, clip, [0]), (2, clip, [0]), Company.ACQUAINTANCE, guess=1)
        said.round((1, clip + 1, [0]), (2, clip + 2, [0]), Company.ACQUAINTANCE, outcome=-1, guess=1)
    consensus = said.fit()
    assert consensus.clips[consensus.labels > 0].tolist() == list(range(0, 24, 3))


@pytest.mark.parametrize("answer", [1, -1])
def test_two_answers_settle_a_question_and_a_split_does_not(said, answer):
    said.answer(NEW, 3, {30: answer, 31: answer}).answer(NEW, 4, {30: 1, 31: -1})
    assert (said.on(NEW, 3)[0], said.on(NEW, 4)[0]) == (answer, 0)


def test_silence_lowers_a_tag_and_is_never_a_no():
    said = campaign_so_far()[0].round((30, NEW, [3]), (31, NEW + 1, []))
    alone = said.on(NEW, 3)[1]
    for player in range(0, 20, 2):
        said.round((player, NEW, [5]), (player + 1, NEW, []))
    assert said.on(NEW, 3)[1] < min(alone, 0.4)
    assert said.on(NEW, 3)[0] == 0
    assert said.on(NEW, 4) is None


def test_a_won_round_counts_for_more_than_a_lost_one_unless_it_was_won_with_a_stand_in():
    def confidence(company, outcome):
        return Said().round((1, 0, [0]), (2, 1, []), company, outcome).on(0, 0)[1]

    assert confidence(Company.STRANGER, 1) > confidence(Company.STRANGER, -1)
    assert confidence(Company.STAND_IN, 1) == confidence(Company.STAND_IN, -1)


def test_a_partners_guess_of_same_speaks_for_the_tags_that_they_read_but_is_not_their_word():
    same, different = (Said().round((1, 0, [0]), (2, 0, []), outcome=0, guess=guess).on(0, 0) for guess in (1, -1))
    assert same[1] > different[1]
    assert same[0] == 0


def test_an_echo_counts_for_less_than_an_independent_word():
    echoed = Said().round((1, 0, [0]), (2, 0, [0]))
    apart = Said().round((1, 0, [0]), (3, 1, [])).round((2, 0, [0]), (4, 2, []))
    assert echoed.on(0, 0)[1] < apart.on(0, 0)[1]


def test_a_copycats_echo_counts_for_less_than_that_of_others():
    said, truth = campaign_so_far()
    for clip in range(80):
        tags = np.flatnonzero(truth[clip])[:2].tolist()
        said.round((clip % 20, clip, tags), (40, 99 - clip, tags))
    said.round((1, NEW, [3]), (40, NEW, [3])).round((1, NEW + 1, [3]), (2, NEW + 1, [3]))
    assert 1 - said.on(NEW, 3)[1] > 2 * (1 - said.on(NEW + 1, 3)[1])


def test_two_who_always_play_together_count_for_less_than_two_who_do_not():
    said, truth = campaign_so_far()
    for clip in range(40):
        said.round((40, clip, np.flatnonzero(truth[clip])[:2].tolist()), (41, clip, []))
    said.answer(NEW, 3, {40: 1, 41: 1}).answer(NEW + 1, 3, {40: 1, 42: 1})
    assert said.on(NEW, 3)[1] < said.on(NEW + 1, 3)[1] - 0.05


def test_someone_who_types_junk_is_not_believed():
    said, random = campaign_so_far()[0], np.random.default_rng(1)
    for clip in range(60):
        said.round((40, clip, random.choice(20, 2, replace=False).tolist()), (clip % 20, 99 - clip, []))
    said.round((40, NEW, [3]), (1, NEW + 1, [3 + 1]))
    assert said.on(NEW, 3)[1] < 0.4 < 0.6 < said.on(NEW + 1, 4)[1]


def test_known_answers_expose_someone_who_always_says_yes():
    said = Said()
    for clip in range(40):
        truth = 1 if clip % 2 else -1
        said.answer(clip, 0, {9: truth}, Source.RESEARCHER).answer(clip, 0, {1: 1, 2: truth})
    strengths = said.fit().players.strengths
    assert strengths[1, 1] < 0.3
    assert strengths[2, 1] > 2


@pytest.mark.parametrize("guests", [1, 50])
def test_fresh_guests_cannot_overturn_a_well_supported_label(guests):
    said = campaign_so_far()[0].round((1, NEW, [3]), (2, NEW, [3])).answer(NEW, 3, {3: 1, 4: 1, 5: 1})
    assert said.answer(NEW, 3, dict.fromkeys(range(50, 50 + guests), -1)).on(NEW, 3)[0] == 1


def test_the_latest_word_counts_and_taking_a_vote_back_restores_the_one_before():
    said = Said().round((1, 0, [0]), (2, 0, [0])).answer(0, 0, {2: -1}, Source.CATALOGUE)
    assert (said.fit().yes[0], said.fit().no[0]) == (1, 1)
    assert said.answer(0, 0, {2: 0}, Source.CATALOGUE).on(0, 0)[0] == 1
    assert said.answer(1, 0, {2: 1}, Source.CATALOGUE).answer(1, 0, {2: 0}, Source.CATALOGUE).on(1, 0) is None


def test_a_researcher_overrules_everyone_until_any_researcher_clears_it():
    said = Said().trust(0, 0).answer(0, 0, dict.fromkeys(range(9), 1)).answer(0, 0, {20: -1}, Source.RESEARCHER)
    assert said.on(0, 0)[0] == said.fit().known[0] == -1
    assert said.answer(0, 0, {21: 0}, Source.RESEARCHER).on(0, 0)[0] == 1


def test_an_import_is_a_label_that_silence_does_not_wear_away():
    said = campaign_so_far()[0].trust(NEW, 3).trust(NEW, 4, -1)
    for player in range(0, 20, 2):
        said.round((player, NEW, []), (player + 1, NEW, []))
    assert (said.on(NEW, 3)[0], said.on(NEW, 4)[0]) == (1, -1)
    assert said.on(NEW, 3)[1] > 0.99


def test_a_known_answer_takes_three_people_who_all_agree():
    said = Said().answer(0, 0, {1: -1, 2: -1}).answer(1, 0, {1: -1, 2: -1, 3: -1})
    assert said.answer(2, 0, {1: 1, 2: 1, 3: 1, 4: 1, 5: -1}).fit().known.tolist() == [0, -1, 0]


def test_a_choice_is_a_no_to_the_other_options_of_its_own_question_only():
    clips, tags, files = [0, 0, 1, 1, 0, 0, 1, 1], [0, 0, 1, 1, 2, 2, 3, 3], [7, 7, 7, 7, 9, 9, 9, 9]
    consensus = fit_consensus(Words(clips, tags, [0, 1] * 4, 1, Source.CHOICE, files))
    assert consensus.labels.reshape(2, 4).tolist() == [[1, -1, 1, -1], [-1, 1, -1, 1]]
    np.testing.assert_allclose(consensus.confidence.reshape(4, 2).sum(axis=1), 1, atol=1e-5)


def test_probabilities_of_typed_tags_are_calibrated():
    said, truth = campaign_so_far(rounds=150)
    consensus = said.fit()
    true = truth[consensus.clips, consensus.tags]
    for part in (consensus.confidence < 0.8, consensus.confidence >= 0.8):
        assert abs(true[part].mean() - consensus.confidence[part].mean()) < 0.08


@pytest.mark.parametrize(("name", "best_peer"), [("music", 0.793), ("duck", 0.889), ("dog", 0.843)])
def test_real_crowds_come_within_a_point_of_the_best_peer(shared, name, best_peer):
    votes, truth = (
        list(csv.DictReader((shared / "votes" / name / f).read_text().splitlines())) for f in ("votes.csv", "truth.csv")
    )
    (clips, clip), (tags, tag), (_, player) = (
        np.unique([vote[key] for vote in votes], return_inverse=True) for key in ("clip_id", "tag", "player")
    )
    answers = [1 if vote["answer"] == "yes" else -1 for vote in votes]
    odds = fit_consensus(Words(clip, tag, player, answers, Source.VOTES if len(tags) == 1 else Source.CHOICE)).log_odds
    verdicts = np.where(odds > 0, "yes", "no") if len(tags) == 1 else tags[odds.reshape(len(clips), -1).argmax(axis=1)]
    found = dict(zip(clips, verdicts, strict=True))
    assert np.mean([found[row["clip_id"]] == row.get("answer", row["tag"]) for row in truth]) >= best_peer - 0.01


small = st.integers(0, 3)
any_word = st.tuples(
    small, small, small, st.integers(-1, 1), st.sampled_from(Source), small, small, small, small, small
)


@pytest.mark.filterwarnings("error")
@settings(max_examples=150)
@given(st.lists(any_word, max_size=25))
def test_any_evidence_gives_finite_probabilities_and_no_label_without_two_people_or_trust(rows):
    columns = np.array(rows, int).reshape(-1, 10).T
    columns[8:] %= 2
    consensus = fit_consensus(Words(*columns))
    assert np.isfinite([consensus.log_odds, consensus.evidence]).all()
    assert ((consensus.yes >= 2) | (consensus.trusted > 0))[consensus.labels > 0].all()
