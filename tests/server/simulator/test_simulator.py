import numpy as np
import pytest

from earmark.server.simulator import study as studies
from earmark.server.simulator.campaign import Design, run_campaign
from earmark.server.simulator.players import crowd, meetings
from earmark.server.simulator.world import KnownTags, RealAnswers
from earmark.server.store.corpus import Corpus
from support.collections import generated


@pytest.fixture(scope="module")
def music():
    collection = generated(clips=150, tags=12)
    return Corpus(np.arange(150), [], [""] * 150, collection.features, (), (12,)), KnownTags(collection.labels)


def test_the_world_errs_at_its_stated_rates(music):
    world, random = music[1], np.random.default_rng(0)
    typed, answers, _ = np.array([world.listen(clip % 150, random) for clip in range(6000)]).transpose(1, 0, 2)
    truth = np.tile(world.truth, (40, 1))
    assert typed[truth].mean() == pytest.approx(0.4, abs=0.02)
    assert (typed & ~truth).sum() / 6000 == pytest.approx(0.5, abs=0.04)
    assert (answers == truth).mean() == pytest.approx(0.85, abs=0.01)


def test_real_answers_that_judge_are_never_drawn():
    world = RealAnswers(np.zeros(6, int), np.eye(6, dtype=bool), 1, np.random.default_rng(0))
    drawn = np.any([world.listen(0, None).typed for _ in range(20)], axis=0)
    assert drawn.sum() == 3
    assert (drawn != world.truth[0]).all()


def test_accomplices_meet_only_each_other():
    pairs = meetings(crowd(20, "colluding", 0.3), np.random.default_rng(0))
    for first, second in (next(pairs) for _ in range(50)):
        assert first.cheat == second.cheat
        assert not first.cheat or first.id // 2 == second.id // 2


def test_a_campaign_is_repeatable_counts_every_round_and_asks_nobody_twice(music):
    corpus, world = music
    first, again = (list(run_campaign(world, corpus, crowd(10), Design(), [100, 600], 0))[-1] for _ in range(2))
    np.testing.assert_array_equal(first.words.clips, again.words.clips)
    words = first.words
    assert first.listens == 600 == 2 * words.rounds.max()
    spoken = list(zip(words.players, words.clips, words.tags, strict=True))
    verified = np.flatnonzero(words.sources == 1)
    assert len(verified) > 100
    assert all(spoken.index(spoken[row]) == row for row in verified)


def test_the_loop_needs_fewer_listens_than_every_baseline(music):
    study = studies.Study(music[0], lambda _seed: music[1], listens=3, players=10)
    curves = study.earmark() | study.baselines()
    assert studies.saving(curves, studies.ESTIMATE, 0.8) > 1.3


def test_a_target_is_met_between_points_or_not_at_all():
    assert studies.listens_to([(1, 0.4), (2, 0.8)], 0.6) == pytest.approx(1.5)
    assert np.isnan(studies.listens_to([(1, 0.4)], 0.6))
