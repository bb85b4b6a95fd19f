"""How often code's verdict on a claim agrees with people's, on SummEdits, WiCE and CiteCheck, and how fast it is.

It takes a gzipped JSON Lines file of rows with `set`, `source`, `text` and `supported`, and for WiCE `evidence`.
"""

import argparse
from pathlib import Path

from benchmarks.claims import scoring, speed


def print_accuracy(results):
    print("Balanced accuracy, and in brackets the share of true texts that were flagged.\n")
    print(f"| Rows | {' | '.join(scoring.SETS.values())} | `contradicted` is right | WiCE's marked line is shown |")
    print("|---" * (len(scoring.SETS) + 3) + "|")
    scores = [str(scoring.score([each for each in results if each[0].set == name])) for name in scoring.SETS]
    precision, count = scoring.contradicted_precision(results)
    shown = scoring.percent(scoring.shows_marked_line(row, claims) for row, claims in results if row.marked)
    print(f"| {len(results):,} | {' | '.join(scores)} | {precision:.1f}% of {count} | {shown:.1f}% |")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", type=Path)
    rows = scoring.load_rows(parser.parse_args().rows)
    # Speed comes first, while no stem is cached yet.
    print("| Input | Seconds |\n|---|---|")
    for name, seconds in speed.timings(rows):
        print(f"| {name} | {seconds:.2f} |")
    print()
    print_accuracy([(row, scoring.claims_of(row)) for row in rows])


if __name__ == "__main__":
    main()
