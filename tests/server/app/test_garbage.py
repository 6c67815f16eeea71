import subprocess
import sys

# In a process of its own, as it takes over the collector.
OLD_CYCLES = """
import sys
from earmark.server.app import garbage

garbage.TURNS_A_CHECK, held, turns = 2, [], 0

def sleep(_):
    global turns
    if (turns := turns + 1) == 1:
        held.extend([] for _ in range(2 * sys.getallocatedblocks()))
        for cycle in held:
            cycle.append(cycle)
    elif turns == 2:
        held.clear()
    print(sys.getallocatedblocks())
    if turns == 3:
        sys.exit()

garbage.collect_forever(sleep, range(int(sys.argv[1])))
"""


def share_left(connections):
    printed = subprocess.check_output([sys.executable, "-c", OLD_CYCLES, str(connections)])
    _, before, after = map(int, printed.split())
    return after / before


def test_old_garbage_is_collected_once_the_crowd_does_not_explain_the_growth():
    assert share_left(connections=0) < 0.5
    assert share_left(connections=100_000) > 0.9
