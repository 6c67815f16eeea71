"""From what people said to a probability for each clip and tag. No audio model has a say here. Numpy and scipy only.

| Module | Its part |
|---|---|
| `testimony` | The input: words and listens |
| `voices` | One word for each person, clip and tag, and what it weighs |
| `descriptions` | Typed tags, and silence about a tag |
| `guesses` | What Same or Different says about the partner's tags |
| `answers` | Yes and no |
| `choices` | One option out of several |
| `fitting` | Expectation-maximisation over all of them, and the verdicts |
"""

from earmark.engine.consensus.fitting import fit_consensus
from earmark.engine.consensus.outcome import Consensus
from earmark.engine.consensus.testimony import Company, Listens, Source, Words

__all__ = ["Company", "Consensus", "Listens", "Source", "Words", "fit_consensus"]
