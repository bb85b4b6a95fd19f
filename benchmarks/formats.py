"""Long trials of the formats: `python -m benchmarks.formats agree 3000` and `python -m benchmarks.formats time`."""

import sys
import tempfile
import time
from datetime import UTC, datetime
from pathlib import Path

from copydesk.editorial.formats.render import EXTENSIONS, render
from tests.support import hugo, visible
from tests.support.drafts import generated

DATE = datetime(2027, 1, 2, tzinfo=UTC)
READERS = {"html": visible.in_a_page, "wechat": visible.in_wechat, "docx": visible.in_docx}
REPEATED = {
    "prose": "The leaves are picked in April, dried the same day, and **sold** by the kilo[1]. " * 5 + "\n\n",
    "list items": "1. One more item in a very long list of them\n",
    "table rows": "| Green tea | 120 kg | the east slope |\n|---|---|---|\n",
    "one paragraph of entities": "Tea &amp; cake, R&D. ",
    "open shortcodes": "Some text {{< ",
}


def agree(count: int) -> None:
    """Prints the seeds of generated drafts that show otherwise than at the gate, with no finding that says so."""
    drafts = [generated(seed) for seed in range(count)]
    read = [visible.at_the_gate(draft) for draft in drafts]
    for form, reader in READERS.items():
        shown = (reader(render(draft, form, "", DATE).content) for draft in drafts)
        print(form, [seed for seed, lines in enumerate(shown) if lines != read[seed]])
    files = [render(draft, "hugo", "", DATE) for draft in drafts]
    with tempfile.TemporaryDirectory() as site:
        pages = hugo.built([file.content for file in files], Path(site))
    print("hugo", [seed for seed in range(count) if not hugo.agrees(pages[seed], read[seed], files[seed].findings)])


def timings() -> None:
    """Seconds of CPU for a quarter of the largest draft, and for the whole."""
    for name, piece in REPEATED.items():
        for form in EXTENSIONS:
            seconds = []
            for size in (2**18, 2**20):
                start = time.process_time()
                render(piece * (size // len(piece)), form, "Tea", DATE)
                seconds.append(f"{time.process_time() - start:.1f}")
            print(name, form, *seconds, sep="\t", flush=True)


if __name__ == "__main__":
    if sys.argv[1] == "agree":
        agree(int(sys.argv[2]))
    else:
        timings()
