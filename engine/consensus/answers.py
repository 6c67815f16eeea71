"""Yes and no: Dawid and Skene's two error rates for each player, drawn toward those of the crowd.

Someone who always says Yes ends with rates under which a Yes is as likely for a false tag as for a true one, and so
says nothing. Known answers need no machinery of their own: their pairs are certain, so they teach the most.
"""

import numpy as np
import scipy.sparse

from earmark.engine.arrays import Indices, Mask
from earmark.engine.consensus.testimony import Reals

_USUAL_ACCURACY, _USUAL_ANSWERS = 0.8, 40.0  # what the crowd is believed to be before any answer, and how firmly
_CROWD_ANSWERS = 3.0  # how firmly a new player is believed to be like the crowd, for each of the two rates
_LEAST_ERROR = 0.02


class Answers:
    def __init__(
        self, pairs: Indices, players: Indices, said_yes: Mask, weights: Reals, shape: tuple[int, int]
    ) -> None:
        """`pairs` ascend; `shape` is the number of pairs and of players."""
        pair_count, player_count = shape
        starts = np.searchsorted(pairs, np.arange(pair_count + 1))
        columns = 2 * players
        columns += said_yes
        self._said = scipy.sparse.csr_array((weights, columns, starts), (pair_count, 2 * player_count))
        self._counts = (np.ones(pair_count) @ self._said).reshape(-1, 2)  # each player's noes and yeses
        self.given: Reals = self._counts.sum(axis=1)
        self.sensitivity = np.full(player_count, _USUAL_ACCURACY)
        self.specificity = np.full(player_count, _USUAL_ACCURACY)

    def strengths(self) -> Reals:
        """(players, 2): the log-odds that a no and a yes add. Nobody is so bad as to be believed in reverse."""
        no = np.log((1 - self.sensitivity) / self.specificity)
        yes = np.log(self.sensitivity / (1 - self.specificity))
        return np.stack([np.minimum(no, 0), np.maximum(yes, 0)], axis=1)

    def evidence(self) -> Reals:
        return np.asarray(self._said @ self.strengths().ravel())

    def learn(self, truth: Reals) -> None:
        if_true = (truth @ self._said).reshape(-1, 2)
        if_false = self._counts - if_true
        self.sensitivity = _drawn_in(if_true[:, 1], if_true.sum(axis=1))
        self.specificity = _drawn_in(if_false[:, 0], if_false.sum(axis=1))


def _drawn_in(right: Reals, given: Reals) -> Reals:
    crowd = (right.sum() + _USUAL_ACCURACY * _USUAL_ANSWERS) / (given.sum() + _USUAL_ANSWERS)
    return np.asarray(
        np.clip((right + crowd * _CROWD_ANSWERS) / (given + _CROWD_ANSWERS), _LEAST_ERROR, 1 - _LEAST_ERROR)
    )
