"""How long code's verdicts take: on an article and its sources, on ten times as much, and on hard input."""

import random
import time

from copydesk.claims.verdicts import claims_in
from copydesk.editorial.sources.source import Source

MIB = 2**20


def first_words(texts, count):
    kept = []
    for text in texts:
        kept.append(text)
        if (count := count - len(text.split())) <= 0:
            break
    return "\n\n".join(kept)


def article(rows, words):
    """A draft of WiCE's claims, against five times as many words from the lines that they rest on and their pages."""
    rows = [row for row in rows if row.set == "wice"]
    draft = first_words([row.text for row in rows] * 10, words)
    pages = ["\n".join([*dict.fromkeys(row.marked), row.source[: words // 4]]) for row in rows[: words // 20]]
    return draft, first_words(pages * 10, 5 * words)


def hard_inputs():
    chance = random.Random(1)

    def number():
        return chance.randrange(10, 100_000)

    figures = " ".join(f"Farm {number()} picked {number()} tonnes, up {number() % 90}%." for _ in range(1000))
    report = " ".join(f"Farm {number()} picked {number()} tonnes, up {number() % 90}%." for _ in range(25_000))
    table = "\n".join(f"farm {number()},{number()},{number()},{number()}" for _ in range(37_000))
    endless = " ".join(f"tea {number()} and" for _ in range(75_000))
    chinese = "".join(f"第{number()}号茶园产量{number()}吨，增长{number() % 90}%。" for _ in range(22_000))
    yield "3,000 figures against 1 MiB of figures", figures, report[:MIB]
    yield "3,000 figures against a 1 MiB table", figures, f"farm,spring,summer,autumn\n{table}"[:MIB]
    yield "One endless sentence against another of 1 MiB", endless[:20_000], endless[:MIB]
    yield "Chinese figures against 1 MiB of them", chinese[:10_000], chinese


def seconds(draft, *texts):
    """Of the processor's time, so that other work on the machine counts for little."""
    began = time.process_time()
    claims_in(draft, [Source("source", text) for text in texts])
    return time.process_time() - began


def timings(rows):
    for words in (3000, 30_000):
        yield f"{words:,} words against {5 * words:,}", seconds(*article(rows, words))
    draft, _ = article(rows, 3000)
    pages = "\n\n".join(dict.fromkeys(row.source for row in rows if row.set == "wice"))
    long_sources = [pages[start:][:MIB] for start in range(0, 6000, 1000)]
    yield "3,000 words against six sources of 1 MiB", seconds(draft, *long_sources)
    yield "The same again, as after a revision", seconds(draft, *long_sources)
    for name, draft, source in hard_inputs():
        yield name, seconds(draft, source)
