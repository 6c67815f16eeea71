"""The catalogue: how well search finds untagged clips, and how fast it answers. Exits non-zero if a floor is missed.

Retrieval: emotify is imported from its audio, the tags of half of the artists are hidden, and the campaign learns.
Each one-word tag is then searched for among the clips whose tags were hidden. Ness's tagger ranks the same clips.
Speed: two real servers on loopback, with 25,800 and 258,000 generated clips, are asked the same kinds of thing in turn.
"""

import csv
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlencode

import numpy as np
from catalogue_campaign import TAGS, fill
from engine_data import DATA, read_rows

from earmark.engine import NessTagger
from earmark.engine.arrays import group_codes
from earmark.engine.metrics.tagging import average_precisions, mean
from earmark.server.jobs.learning import learn
from earmark.server.library.audio import import_audio
from earmark.server.library.search.index import Keeper
from earmark.server.library.search.ranking import Filters
from earmark.server.library.search.results import search
from earmark.server.library.tags import import_tags
from earmark.server.store import Campaign, catalogue, features

EMOTIFY = DATA / "emotify"
SHUFFLES = 5
SIZES = (25_800, 258_000)
REQUESTS, WARM_UP = 200, 10
LEAST_MAP, MOST_MS, MOST_GROWTH = 0.40, 100, 3


def retrieval(imported: Path, scratch: Path) -> bool:
    names, _, artists, *_ = zip(*read_rows(EMOTIFY / "clips.csv")[1:], strict=True)
    pairs = {tuple(row) for row in read_rows(EMOTIFY / "tags.csv")[1:]}
    tags = sorted({tag for _, tag in pairs})
    one_word = np.array([" " not in tag for tag in tags])
    truth = np.array([[(name, tag) in pairs for tag in tags] for name in names])
    tagged, groups = truth.any(axis=1), group_codes(artists, len(names))
    with closing(Campaign(imported)) as campaign, campaign.db.read() as connection:
        ids, vectors = features.load(connection, "ness")
        stored = catalogue.clips_by_id(connection, ids.tolist())
    rows = {stored[clip].name: row for row, clip in enumerate(ids.tolist())}
    vectors = vectors[[rows[name] for name in names]]
    found = defaultdict(list)
    for shuffle in range(SHUFFLES):
        half = np.isin(groups, np.random.default_rng(shuffle).permutation(np.unique(groups[tagged]))[::2])
        for shown, hidden in ((tagged & half, tagged & ~half), (tagged & ~half, tagged & half)):
            kept = [(names[clip], tags[tag]) for clip, tag in np.argwhere(truth & shown[:, None])]
            rankings = {
                "Earmark's search": searched(imported, scratch, kept, names, tags)[hidden],
                "Ness's stacked SVM": NessTagger().fit(vectors[shown], truth[shown]).predict_proba(vectors[hidden]),
            }
            for method, scores in rankings.items():
                precisions = average_precisions(truth[hidden], scores)
                found[method].append((mean(precisions[one_word]), mean(precisions)))
    print(f"Mean average precision on emotify, {2 * SHUFFLES} halves  {one_word.sum()} one-word tags  all {len(tags)}")
    for method, figures in found.items():
        print("{:<46}{:16.3f}{:8.3f}".format(method, *np.mean(figures, axis=0)))
    return np.mean(found["Earmark's search"], axis=0)[0] >= LEAST_MAP


def searched(imported: Path, scratch: Path, kept: list, names: tuple, queries: list[str]) -> np.ndarray:
    """(clips, queries): the scores of a campaign that has learned from the `kept` tags; 0 where a clip is not found."""
    with tempfile.TemporaryDirectory(dir=scratch) as folder:
        shutil.copytree(imported, Path(folder, "data"), ignore=shutil.ignore_patterns("audio"))
        with (table := Path(folder, "tags.csv")).open("w", newline="") as file:
            csv.writer(file).writerows([("clip_id", "tag"), *kept])
        with closing(Campaign(Path(folder, "data"))) as campaign:
            import_tags(campaign, table)
            learn(campaign)
            index, scores = Keeper(campaign).current(), np.zeros((len(names), len(queries)), np.float32)
            with campaign.db.read() as connection:
                for column, query in enumerate(queries):
                    for clip, score in search(connection, index, query, Filters(), limit=len(names)).results:
                        scores[names.index(clip.name), column] = score
    return scores


def addresses(clips: list[tuple[str, str, str]], turn: int) -> dict[str, str]:
    """One request of each kind. Tags are drawn as often as they occur, so the costly ones come most."""
    random = np.random.default_rng(turn)
    clip, artist, title = clips[random.integers(len(clips))]
    first, second, third = (TAGS[int(len(TAGS) ** draw) - 1] for draw in random.random(3))
    slip = title[:2] + title[3:]
    query = (first, f"{first} {second}", f"{first} {second} no {third}", artist, slip, "woodwind")[turn % 6]
    typed = (query, title, artist)[turn % 3]
    by = ("both", "sound", "tags")[turn % 3]
    asked = {
        "search page": ("", {"q": query, "page": 1 + turn % 5 // 4}),
        "search API": ("/api/search", {"q": query}),
        "completion": ("/api/complete", {"q": typed[: random.integers(1, len(typed) + 1)]}),
        "Similar API": ("/api/similar", {"id": clip, "by": by, "other_artists": turn % 2}),
        "clip page, with Similar": ("/clip", {"id": clips[random.integers(len(clips))][0]}),
    }
    return {kind: f"/catalogue{path}?{urlencode(arguments)}" for kind, (path, arguments) in asked.items()}


@contextmanager
def serving(folder: Path) -> Iterator[int]:
    """Without a worker, which would replace the generated model."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = [
        sys.executable,
        "-m",
        "earmark.server.cli",
        "--data",
        folder,
        "serve",
        "--port",
        str(port),
        "--no-worker",
    ]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as server:
        try:
            for _ in range(600):
                with suppress(ConnectionError):
                    milliseconds(port, "/healthz")
                    break
                time.sleep(0.1)
            yield port
        finally:
            server.terminate()


def milliseconds(port: int, address: str) -> float:
    started = time.perf_counter()
    with closing(HTTPConnection("127.0.0.1", port, timeout=60)) as connection:
        connection.request("GET", address)
        response = connection.getresponse()
        response.read()
    if response.status != 200:
        sys.exit(f"{address} answered {response.status}.")
    return 1000 * (time.perf_counter() - started)


def speed(scratch: Path) -> bool:
    clips, times = {}, defaultdict(lambda: defaultdict(list))
    for size in SIZES:
        with closing(Campaign(scratch / str(size))) as campaign:
            clips[size] = fill(campaign, size)
            started = time.perf_counter()
            Keeper(campaign).current(exact=True)
            print(f"Built the index of {size:,} clips in {time.perf_counter() - started:.1f} s")
    with ExitStack() as servers:
        ports = {size: servers.enter_context(serving(scratch / str(size))) for size in SIZES}
        for turn in range(WARM_UP + REQUESTS):
            for size in SIZES:
                for kind, address in addresses(clips[size], turn).items():
                    times[kind][size].append(milliseconds(ports[size], address))
    print(f"{f'p95 of {REQUESTS} requests, ms':<28}{SIZES[0]:>8,}{SIZES[1]:>9,}  growth")
    passed = True
    for kind, by_size in times.items():
        small, large = (np.percentile(by_size[size][WARM_UP:], 95) for size in SIZES)
        print(f"{kind:<28}{small:8.1f}{large:9.1f}{large / small:7.1f}x")
        passed &= large < MOST_MS and large <= MOST_GROWTH * small
    return passed


def main() -> None:
    if not EMOTIFY.is_dir():
        sys.exit(f"There is no research data at {DATA}; set EARMARK_RESEARCH_DATA.")
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        with closing(Campaign(scratch / "emotify")) as campaign:
            import_audio(campaign, [EMOTIFY / "audio"], metadata=EMOTIFY / "clips.csv", genres=False)
        floors = {
            f"a mean average precision of {LEAST_MAP}": retrieval(scratch / "emotify", scratch),
            f"under {MOST_MS} ms and at most {MOST_GROWTH} times the smaller collection's time": speed(scratch),
        }
    if missed := [floor for floor, passed in floors.items() if not passed]:
        sys.exit(f"Missed: {'; '.join(missed)}.")


if __name__ == "__main__":
    main()
