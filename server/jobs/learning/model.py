"""The slower job: train, then store the model, its suggestions and a row about the run."""

import time
from typing import Any

import numpy as np

from earmark.engine.consensus import Consensus
from earmark.engine.saved import save_model
from earmark.server.jobs import KINDS
from earmark.server.jobs.learning.reading import Reader, persistently
from earmark.server.jobs.learning.training import held_out_auc, open_suggestions, portable, train
from earmark.server.progress import Progress
from earmark.server.store import Campaign, corpus, model, revisions, settings, verdicts
from earmark.server.store.pacing import alone, in_spare_time

STEPS = 4


def run(campaign: Campaign, progress: Progress, reader: Reader | None = None) -> dict[str, Any]:
    with alone(campaign, "learning-model"):
        return persistently(lambda: _train(campaign, progress, reader))


def _train(campaign: Campaign, progress: Progress, reader: Reader | None) -> dict[str, Any]:
    started = time.monotonic()
    with campaign.db.read() as connection:
        collection = corpus.load(connection)
        reading = in_spare_time(campaign.db, (reader or Reader()).read, connection) if collection else None
        stored, seen = verdicts.stored_suggestions(connection), revisions.current(connection)
    progress(1, STEPS)
    if collection is None or reading is None:
        return _forget(campaign, stored)
    consensus, audible, tags = reading.consensus, reading.audible, reading.tags
    del reading  # training is the peak of memory, and needs none of the raw evidence
    trained = in_spare_time(campaign.db, train, consensus, collection, audible)
    progress(2, STEPS)
    model.replace(campaign, trained.model)
    if tagger := portable(trained, collection, tags):
        save_model(model.tagger_path(campaign), tagger)
    else:
        model.tagger_path(campaign).unlink(missing_ok=True)
    progress(3, STEPS)
    wanted = _suggestions(trained.model, consensus)
    verdicts.update_suggestions(campaign.db, stored, wanted)
    figures = {
        "clips": len(collection.ids),
        "labelled": int(trained.labelled.sum()),
        "suggested": len(wanted.clips),
        "tags": len(trained.model.tags),
        "roc_auc": held_out_auc(trained),
    }
    with campaign.db.write() as connection:
        verdicts.add_run(connection, seconds=time.monotonic() - started, **figures)
        # So that neither the worker nor an export trains again on the same evidence.
        settings.write_value(connection, "seen:model", [seen[name] for name in KINDS["model"].follows])
        revisions.bump(connection, "model")
    return figures


def _forget(campaign: Campaign, stored: verdicts.Rows) -> dict[str, Any]:
    """No clip has features, so there can be no model."""
    if model.current_name(campaign) or len(stored.clips):
        model.replace(campaign, None)
        model.tagger_path(campaign).unlink(missing_ok=True)
        verdicts.update_suggestions(campaign.db, stored, verdicts.Rows._make(column[..., :0] for column in stored))
        with campaign.db.write() as connection:
            revisions.bump(connection, "model")
    return {"clips": 0, "labelled": 0, "suggested": 0, "tags": 0, "roc_auc": None}


def _suggestions(trained: model.Model, consensus: Consensus) -> verdicts.Rows:
    rows, columns = open_suggestions(trained, consensus)
    probabilities = verdicts.scaled(trained.affinities[columns, rows])
    origins = trained.origins[columns, rows].astype(np.intp)
    return verdicts.Rows(trained.clips[rows], trained.tags[columns], probabilities, origins[None])
