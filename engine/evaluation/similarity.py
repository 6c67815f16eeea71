"""How well similarity agrees with people who picked the odd one out of three clips."""

from collections.abc import Mapping

import numpy as np
from scipy.stats import binomtest

from earmark.engine.arrays import Floats, Indices
from earmark.engine.evaluation.collection import TooLittleData
from earmark.engine.evaluation.report import Chart, Report, Row, Table


def agreement(vectors: Floats, votes: Indices) -> np.ndarray:
    """For each vote (odd, other, other): 1 if the other two are the most similar pair, shared out among ties."""
    odd, first, second = (vectors[votes[:, place]] for place in range(3))
    pairs = np.array([np.einsum("ij,ij->i", *pair) for pair in ((first, second), (odd, first), (odd, second))])
    best = pairs >= pairs.max(axis=0) - 1e-6
    return np.asarray(best[0] / best.sum(axis=0))


def evaluate_similarity(similarities: Mapping[str, Floats], votes: Indices) -> Report:
    """`similarities` names vectors whose inner product is a similarity. `votes` are rows of them, the odd one first."""
    if not len(votes):
        raise TooLittleData("There are no odd-one-out votes on clips with features yet. Bonus rounds collect them.")
    triples, triple_of = np.unique(np.sort(votes, axis=1), axis=0, return_inverse=True)
    picks = np.zeros((len(triples), 3), np.intp)
    np.add.at(picks, (triple_of, (triples[triple_of] == votes[:, :1]).argmax(axis=1)), 1)
    voters = picks.sum(axis=1)
    one_vote_each = np.unique(triple_of, return_index=True)[1]
    unanimous = votes[one_vote_each[(voters > 1) & (picks.max(axis=1) == voters)]]

    def scores(chosen: Indices) -> list[Row]:
        # Votes on the same three clips are not independent, so the interval is as wide as the triples make it.
        count = len(np.unique(np.sort(chosen, axis=1), axis=0))
        return [_row(name, float(agreement(vectors, chosen).mean()), count) for name, vectors in similarities.items()]

    everyone = scores(votes)
    if (voters > 1).any():
        pairs_agreeing = (picks * (picks - 1)).sum(axis=1)[voters > 1] / (voters * (voters - 1))[voters > 1]
        everyone.append(_row("another player", float(pairs_agreeing.mean()), len(pairs_agreeing)))
    tables = [
        Table("votes", "Agreement with each vote", everyone, chart=Chart("bars", "similarity", "agreement")),
        Table(
            "unanimous",
            "Agreement where two players or more all picked the same clip",
            scores(unanimous) if len(unanimous) else [],
            note="" if len(unanimous) else "There are no such triples yet.",
        ),
    ]
    method = "A similarity agrees when the two clips not picked are its closest pair. "
    method += "Chance is 0.333. Low and high bound a 95% interval."
    return Report(
        "Similarity against odd-one-out votes", method, {"votes": len(votes), "triples": len(triples)}, tables
    )


def _row(name: str, share: float, triples: int) -> Row:
    low, high = binomtest(round(share * triples), triples).proportion_ci(method="wilson")
    return {"similarity": name, "triples": triples, "agreement": share, "low": float(low), "high": float(high)}
