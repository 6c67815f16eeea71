"""What came before, in the same world: TagATune's two ways of keeping tags, and Sordo's loop. All deal at random."""

from collections.abc import Iterator, Sequence

import numpy as np

from earmark.engine.arrays import Floats, Mask
from earmark.engine.sordo import MANUAL_SCORE, PROPAGATED_SCORE, Annotations, similar_clips
from earmark.game.dealing import SAME_SHARE
from earmark.game.rules import MOST_QUESTIONS, Rules
from earmark.server.simulator.world import World, f1


def _describing_round(count: int, rng: np.random.Generator) -> tuple[int, int]:
    first, other = rng.choice(count, 2, replace=False).tolist()
    return first, first if rng.random() < SAME_SHARE else other


def typed_tags(world: World, stops: Sequence[int], seed: int) -> Iterator[tuple[float, float]]:
    """At each number of listens, the F1 of the tags that two players typed, and of all that were typed."""
    rng, times, listens = np.random.default_rng([seed, 2]), np.zeros(world.truth.shape, int), 0
    for stop in stops:
        while listens < stop:
            for clip in _describing_round(len(times), rng):
                times[clip] += world.listen(clip, rng).typed
            listens += 2
        yield f1(world.truth, times >= 2), f1(world.truth, times >= 1)


def sordo_loop(world: World, embedding: Floats, stops: Sequence[int], seed: int) -> Iterator[float]:
    """Typed tags score 20 and the neighbours' vote 10; every third round two people vote on a clip's annotations.

    The thesis keeps an annotation until its score is 0, which few votes ever reach. So this reports the best F1 of any
    least score, chosen with the truth in hand.
    """
    rng, neighbours = np.random.default_rng([seed, 3]), similar_clips(embedding)
    notes, rounds = Annotations.manual(np.zeros(world.truth.shape, bool)), 0
    for stop in stops:
        while 2 * rounds < stop:
            rounds += 1
            clips = _describing_round(len(embedding), rng)
            shown = rng.permutation(np.flatnonzero(notes.scores[clips[0]]))[:MOST_QUESTIONS].tolist()
            if shown and rounds % Rules().verify_every == 0:
                for answers in (world.listen(clips[0], rng).answers for _ in range(2)):
                    for tag in shown:
                        notes.answer(clips[0], tag, confirmed=bool(answers[tag]))
            else:
                for clip in clips:
                    _annotate(notes, clip, world.listen(clip, rng).typed)
        notes.propagate(neighbours)
        yield max(f1(world.truth, notes.scores >= least) for least in (1, *range(PROPAGATED_SCORE, MANUAL_SCORE + 5)))


def _annotate(notes: Annotations, clip: int, typed: Mask) -> None:
    """Typing a tag that someone has typed before is a vote for it."""
    for tag in np.flatnonzero(typed).tolist():
        if notes.scores[clip, tag] >= MANUAL_SCORE:
            notes.answer(clip, tag, confirmed=True)
        else:
            notes.annotate(clip, tag)
