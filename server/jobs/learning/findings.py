"""The audit, each player's reliability and the campaign's rates, as the plain values that the store keeps."""

from typing import Any

import numpy as np

from earmark.engine.audit import audit
from earmark.engine.consensus import Consensus, Source, Words
from earmark.server.jobs.learning.reading import Reading
from earmark.server.store.model import ORIGINS

_LEAST_LABELS, _LEAST_ROUNDS = 30, 20  # before a rate is the campaign's own
_MOST_PLAYERS = 20_000  # the most active; this is written with every deck


def findings_of(reading: Reading) -> dict[str, Any]:
    found, players = audit(reading.consensus, reading.words), reading.consensus.players
    activity = players.answers + players.typed
    active = np.argsort(-activity, kind="stable")[: min(np.count_nonzero(activity), _MOST_PLAYERS)]
    columns = ((players.sensitivity + players.specificity) / 2, players.answers, players.precision, players.typed)
    return {
        "audit": {
            "overall": found.overall and found.overall._asdict(),
            "tags": {reading.tags[tag].name: each._asdict() for tag, each in found.by_tag.items()},
            "origins": {ORIGINS[origin]: each._asdict() for origin, each in found.by_origin.items()},
        },
        "players": list(zip(active.tolist(), *(column[active].round(3).tolist() for column in columns), strict=True)),
        "rates": measured_rates(reading.consensus, reading.words),
    }


def measured_rates(consensus: Consensus, words: Words) -> dict[str, float]:
    rates = {}
    labelled = consensus.labels > 0
    if np.count_nonzero(labelled & consensus.came_from(Source.TYPED)) >= _LEAST_LABELS:
        fitting = consensus.rates * (consensus.salience > 0)
        rates["tags_per_clip"] = float(fitting.sum())
        rates["recall"] = float(np.average(-np.expm1(-consensus.salience), weights=fitting))
    asked = (words.sources == Source.VERIFIED) | (words.sources == Source.SOLO)
    listens = len(np.unique(words.clips[asked] * len(consensus.players.answers) + words.players[asked]))
    if listens >= 2 * _LEAST_ROUNDS:
        confirmed = labelled & consensus.came_from(Source.VERIFIED, Source.SOLO) & (consensus.trusted == 0)
        rates["labels_per_verification"] = 2 * int(confirmed.sum()) / listens
    return rates
