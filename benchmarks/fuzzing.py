"""`python -m benchmarks.fuzzing 500`: the slowest of so many seeded inputs of 100 KB, for each of our own parsers."""

import sys
import time
from functools import partial

from copydesk.common import child_process
from tests.support.fuzzing import PARSERS, troubling_text

SIZE = 100_000
GIVE_UP_SECONDS = 10


def seconds_for(parser, seed):
    text = troubling_text(seed, SIZE)
    parser("Tea")  # Imports are not counted.
    start = time.process_time()
    parser(text)
    return time.process_time() - start


def main(count, names):
    from benchmarks.fuzzing import seconds_for  # Under the name by which another process finds it.

    for parser in (each for each in PARSERS if each.__name__ in names or not names):
        times, failures = {}, {}
        for seed in range(count):
            try:
                times[seed] = child_process.run(partial(seconds_for, parser, seed), GIVE_UP_SECONDS)
            except child_process.Failed as failure:
                failures[seed] = str(failure)
        slow = {seed: round(seconds, 1) for seed, seconds in times.items() if seconds > 1}
        print(f"{parser.__name__}: slowest {max(times.values()):.2f} s; over 1 s {slow}; failed {failures}", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]), sys.argv[2:])
