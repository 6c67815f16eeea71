"""Learning, in two standing jobs: `labels` follows the evidence within seconds, and `model` trains at its own pace.

Both rebuild what they own from the evidence alone, so a merge, an exclusion or a withdrawal needs no code here. Each
holds a lock of its own while it works, which makes `learn` safe beside a running worker.
"""

from typing import Any

from earmark.server.jobs.learning import labels, model
from earmark.server.progress import Progress, unwatched
from earmark.server.store import Campaign


def learn(campaign: Campaign, progress: Progress = unwatched) -> dict[str, Any]:
    """Consensus, training, suggestions and the next questions, once."""
    progress(0, model.STEPS + 1)
    trained = model.run(campaign, lambda done, total: progress(done, total + 1), labels.reader_of(campaign))
    return trained | labels.run(campaign, unwatched)
