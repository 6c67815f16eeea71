import numpy as np

from earmark.server.store import tags, verdicts
from support.stocked import stock


def rows(pairs, *details):
    clips, tag_ids = np.array(pairs, np.intp).reshape(-1, 2).T
    return verdicts.Rows(clips, tag_ids, np.full(len(pairs), 5000), np.array(details, np.intp))


def suggested(database):
    with database.read() as connection:
        stored = verdicts.stored_suggestions(connection)
    return list(zip(stored.clips.tolist(), stored.tags.tolist(), strict=True))


def test_a_suggestion_goes_when_the_model_drops_it_or_people_settle_it(any_campaign):
    database = stock(any_campaign).db
    with database.write() as connection:
        tags.ids_for(connection, ["piano", "harp"])
    every = [(clip, tag) for clip in (1, 2, 3) for tag in (1, 2)]
    verdicts.update_suggestions(database, rows([], []), rows(every, [1] * 6))
    kept = [(1, 1), (2, 2), (3, 1), (3, 2)]
    verdicts.update_suggestions(database, rows(every, [1] * 6), rows(kept, [1] * 4))
    assert suggested(database) == kept

    no_and_unsure = rows([(3, 1), (3, 2)], [-1, 0], [1, 1], [0, 1], [2, 0])
    verdicts.update_labels(database, rows([], [], [], [], []), no_and_unsure)
    assert suggested(database) == [(1, 1), (2, 2), (3, 2)]


def test_a_probability_is_rewritten_once_it_has_drifted_far_enough(any_campaign):
    database = stock(any_campaign).db
    with database.write() as connection:
        tags.ids_for(connection, ["piano", "harp"])
    pairs = [(1, 1), (1, 2), (2, 1)]
    moved = np.array([5049, 7321, 5000])
    labels, guesses = rows(pairs, [0] * 3, [1] * 3, [1] * 3, [1] * 3), rows(pairs, [1] * 3)
    held, _ = verdicts.update_labels(database, rows([], [], [], [], []), labels)
    verdicts.update_suggestions(database, rows([], []), guesses)

    held, changed = verdicts.update_labels(database, held, labels._replace(probabilities=moved))
    verdicts.update_suggestions(database, guesses, guesses._replace(probabilities=moved))

    with database.read() as connection:
        stored = held, verdicts.stored_labels(connection), verdicts.stored_suggestions(connection)
    assert [table.probabilities.tolist() for table in stored] == [[5000, 7321, 5000]] * 3
    assert changed == 1
