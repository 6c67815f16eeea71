"""Tables in and out: MagnaTagATune against pandas, and the memory that exporting a million votes takes.

Run it on a quiet machine. It exits non-zero when a floor is missed. The votes are generated.
"""

import gzip
import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from engine_data import DATA

CLIPS, TAGS = (DATA / "magnatagatune" / f"{name}_final.csv.gz" for name in ("clip_info", "annotations"))
MOST_TIMES_PANDAS, MOST_MEGABYTES, REPEATS = 3, 500, 3

Row = tuple[str, str, str, bool]  # what, measured, floor, met


def seconds(work: Callable[..., object], *arguments: object) -> float:
    started = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - started


def round_trip(scratch: Path) -> list[Row]:
    """The best of a few runs, each on a new campaign. Importing modules and creating the campaign are start-up."""
    import pandas as pd

    from earmark.server.export.options import Options
    from earmark.server.export.writing import export
    from earmark.server.library.clips import import_clips
    from earmark.server.library.tags import import_tags
    from earmark.server.store import Campaign

    def with_pandas() -> None:
        for path in (CLIPS, TAGS):
            pd.read_csv(path, sep="\t").to_csv(scratch / path.stem, sep="\t", index=False)

    runs = []
    for run in range(REPEATS):
        with closing(Campaign(scratch / f"data{run}")) as campaign:
            importing = seconds(import_clips, campaign, CLIPS) + seconds(import_tags, campaign, TAGS)
            exporting = seconds(export, campaign, scratch / f"export{run}", Options(format="magnatagatune"))
        runs.append((seconds(with_pandas), importing, exporting))
    peer, *own = map(min, zip(*runs, strict=True))
    same = (scratch / "export0" / TAGS.stem).read_bytes() == gzip.decompress(TAGS.read_bytes())
    return [
        ("MagnaTagATune: pandas reads and writes", f"{peer:.2f} s", "", True),
        *(
            (
                f"MagnaTagATune: {name}",
                f"{took:.2f} s, {took / peer:.2f}x",
                f"{MOST_TIMES_PANDAS}x",
                took < MOST_TIMES_PANDAS * peer,
            )
            for name, took in zip(("import", "export"), own, strict=True)
        ),
        ("MagnaTagATune: the annotations come back byte for byte", "yes" if same else "no", "yes", same),
    ]


def peak_megabytes(*arguments: str | Path) -> float:
    """Of one `earmark` command, as a process of its own."""
    command = [sys.executable, "-m", "earmark.server.cli", *arguments]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"Failed: {' '.join(map(str, command))}")
    return usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6


def million_votes(scratch: Path, votes_a_pair: int) -> Row:
    table, data, dice = scratch / "votes.csv", scratch / f"votes{votes_a_pair}", random.Random(0)
    with table.open("w") as file:
        file.write("clip_id,tag,player,answer\n")
        for pair in range(1_000_000 // votes_a_pair):
            fits = dice.random() < 0.3
            for player in dice.sample(range(2000), votes_a_pair):
                file.write(
                    f"c{pair // 40},t{pair % 200},p{player},{'yes' if fits == (dice.random() < 0.85) else 'no'}\n"
                )
    peak_megabytes("--data", data, "import", "votes", table)
    started = time.perf_counter()
    peak = peak_megabytes("--data", data, "export", data / "out")
    measured = f"{peak:.0f} MB, {time.perf_counter() - started:.1f} s"
    return f"Export a million votes, {votes_a_pair} to a label", measured, f"{MOST_MEGABYTES} MB", peak < MOST_MEGABYTES


def main() -> None:
    if not TAGS.exists():
        sys.exit(f"{TAGS} is missing. Set EARMARK_RESEARCH_DATA.")
    with tempfile.TemporaryDirectory() as folder:
        # Memory first, while this process is small: a child's peak starts at its parent's.
        rows = [million_votes(Path(folder), 5), million_votes(Path(folder), 1), *round_trip(Path(folder))]
    print("| What | Measured | Floor |\n|---|---|---|")
    for what, measured, floor, met in rows:
        print(f"| {what} | {measured} | {floor}{'' if met else ', MISSED'} |")
    sys.exit(not all(row[-1] for row in rows))


if __name__ == "__main__":
    main()
