"""People's answers as Crowd-Kit's `task`, `worker` and `label`: one row at most for a task and a worker."""

from pathlib import Path

import numpy as np

from earmark.server.export.columns import coded, write_csv
from earmark.server.export.dataset import Dataset
from earmark.server.export.tables import described, pair_columns, player_column, write_clips
from earmark.server.export.written import Written
from earmark.server.store.statements import SOURCES
from earmark.server.store.verdicts import VERDICTS


def write(dataset: Dataset, folder: Path) -> Written:
    votes = dataset.votes.take(dataset.votes.counted)
    questions, tags = votes.questions, dataset.tag_places[votes.tags]
    # What a task asks about its clip: whether one tag fits, or which of a forced choice's tags does.
    names = [tag.name for tag in dataset.tags]
    choices = int(questions.max(initial=0))
    endings = [f":{name}" for name in names] + ([""] if choices == 1 else [f"#{n + 1}" for n in range(choices)])
    asked = np.where(questions > 0, len(names) + questions - 1, tags)
    keys, codes = np.unique(dataset.clip_places[votes.clips] * len(endings) + asked, return_inverse=True)
    tasks = [dataset.clips[key // len(endings)].name + endings[key % len(endings)] for key in keys.tolist()]
    labels = np.where(questions > 0, 2 + tags, votes.answers > 0)
    table = [
        coded(
            "task",
            "`clip_id:tag`; for a forced choice the clip, with `#` and a number if there are several.",
            tasks,
            codes,
        ),
        player_column(dataset, "worker", votes.players),
        coded("label", "yes or no; for a forced choice, the tag.", ["no", "yes", *names], labels),
        *pair_columns(dataset, votes.clips, votes.tags),
        coded("answer", "yes or no, on that tag.", VERDICTS, votes.answers),
        coded("source", "How it was given. Those who did not type a tag have no row.", SOURCES, votes.sources),
    ]
    write_csv(folder / "votes.csv", table)
    contents = {"votes.csv": described("Each player's last yes or no on a clip and tag.", table)}
    return Written(contents | write_clips(dataset, folder), len(np.unique(tags)), votes=len(tags))
