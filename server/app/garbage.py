"""When the web process collects garbage. A collection stalls every game, for as long as it has objects to visit.

Python starts one when objects have become more. In a steady crowd they are replaced and do not become more, so the
young generations would fill for seconds, and take 60 ms to visit.
"""

import gc
import sys
from collections.abc import Callable
from typing import NoReturn

YOUNG_SECONDS = 0.1
TURNS_A_CHECK = 600
GROWTH = 2  # a full collection takes half a second in a crowd, so it waits until memory has grown this much


def collect_forever(sleep: Callable[[float], None]) -> NoReturn:
    gc.freeze()  # what start-up made stays
    gc.set_threshold(10_000, 10, 2**30)
    blocks = sys.getallocatedblocks()
    while True:
        for _ in range(TURNS_A_CHECK):
            sleep(YOUNG_SECONDS)
            gc.collect(1)
        if sys.getallocatedblocks() > GROWTH * blocks:
            gc.collect()
            blocks = sys.getallocatedblocks()
