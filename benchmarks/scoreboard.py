"""What the engine's and the loop's benchmarks share: options, the clock, and tables that mark a missed floor."""

import argparse
import os
import platform
import sys
import time
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from engine_data import DATA
from threadpoolctl import threadpool_limits


class Line(NamedTuple):
    table: str
    """The headings, joined by bars."""
    cells: tuple[str, ...]
    met: bool = True


Options = argparse.Namespace


def timed(options: Options, work: Callable[..., Any], *arguments: Any) -> tuple[float, Any]:
    """The seconds that the work took, and its result."""
    clock = time.process_time if options.cpu else time.perf_counter
    with threadpool_limits(options.threads):  # again, for a new process and for libraries that were loaded since
        start = clock()
        result = work(*arguments)
        return clock() - start, result


def run(description: str, *parts: Callable[[Options], Iterator[Line]]) -> int:
    """Print the lines of the parts that the command line names, as they come. Returns the exit status."""
    named = {part.__name__: part for part in parts}
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(named)}; default: all")
    parser.add_argument("--full", action="store_true", help="the long run, as described above")
    parser.add_argument("--cpu", action="store_true", help="count processor time, for a machine that is not quiet")
    parser.add_argument("--threads", type=int, default=1, help="for Earmark and its peers alike")
    options = parser.parse_args()
    if unknown := set(options.parts) - set(named):
        parser.error(f"no such part: {', '.join(sorted(unknown))}")
    if not DATA.is_dir():
        sys.exit(f"There is no research data at {DATA}. Set EARMARK_RESEARCH_DATA.")
    print(
        f"{platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}; "
        f"{'processor' if options.cpu else 'wall-clock'} time on {options.threads} thread(s)."
    )
    table, missed = None, False
    with threadpool_limits(options.threads):
        for line in (line for name in options.parts or named for line in named[name](options)):
            if line.table != table:
                print(f"\n| {(table := line.table)} |\n|{'---|' * len(line.cells)}")
            print(f"| {' | '.join(line.cells)}{'' if line.met else ' MISSED'} |", flush=True)
            missed |= not line.met
    return int(missed)
