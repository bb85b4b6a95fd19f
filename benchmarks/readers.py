"""The source readers on hard files, and on a folder of real ones: `python -m benchmarks.readers [FOLDER]`.

A docx or pptx is compared with the words in its own XML, and a PDF with what poppler's `pdftotext` gives.
"""

import asyncio
import re
import subprocess
import sys
import time
import unicodedata
import zipfile
from collections import Counter
from contextlib import suppress
from pathlib import Path

import psutil
from lxml import etree

from copydesk.editorial.sources.gather import read_bytes, read_file
from copydesk.errors import Invalid
from tests.support.documents import pdf_file, rezipped, run, word_file
from tests.support.prose import prose

TEXT_PARTS = re.compile(r"word/(document\d*|footnotes|endnotes)\.xml|ppt/slides/slide\d+\.xml")
NOT_SHOWN = "ancestor::*[local-name()='Fallback' or local-name()='moveFrom'] or ../*/*[local-name()='vanish']"


def letters(text):
    return Counter(re.findall(r"[^\W_]", unicodedata.normalize("NFKC", text)))


def held_by(file):
    if file.suffix == ".pdf":
        return subprocess.run(["pdftotext", file, "-"], capture_output=True, check=False).stdout.decode(
            errors="replace"
        )
    with zipfile.ZipFile(file) as archive:
        parts = [etree.fromstring(archive.read(name)) for name in filter(TEXT_PARTS.fullmatch, archive.namelist())]
    return " ".join(
        text.text or "" for part in parts for text in part.xpath(f"//*[local-name()='t'][not({NOT_SHOWN})]")
    )


async def outcome_of(file):
    try:
        source = await read_file(file, file.name)
    except Invalid as refusal:
        return f"refused ({refusal.params['why']})"
    held = letters(held_by(file))
    if (held - letters(source.text)).total() <= 0.02 * held.total():
        return "whole"
    return "short, and named" if source.findings else "short, in silence"


async def real_files(folder):
    for suffix in (".docx", ".pptx", ".pdf"):
        outcomes = {file: await outcome_of(file) for file in sorted(folder.rglob(f"*{suffix}"))}
        print(suffix, len(outcomes), dict(Counter(outcomes.values())))
        print("".join(f"  {file}\n" for file, outcome in outcomes.items() if "silence" in outcome), end="")


def with_body(body):
    return rezipped(word_file(), lambda _, text: text.replace("<w:body>", f"<w:body>{body}"))


def full_page(canvas):
    for y in range(780, 20, -12):
        canvas.drawString(20, y, prose(14))


def merged_column(count):
    cell = '<w:tc><w:tcPr><w:vMerge w:val="{}"/></w:tcPr><w:p>{}</w:p></w:tc>'
    cells = [cell.format("restart", run("North")), *[cell.format("continue", "")] * (count - 1)]
    rows = "".join(f"<w:tr>{first}<w:tc><w:p>{run(7)}</w:p></w:tc></w:tr>" for first in cells)
    return with_body(f"<w:tbl>{rows}</w:tbl>")


HARD_FILES = {
    "paragraphs.docx": (200_000, lambda count: with_body("<w:p><w:r><w:t>Tea</w:t></w:r></w:p>" * count)),
    "rows of a merged column.docx": (2_000, merged_column),
    "runs in one paragraph.docx": (500_000, lambda count: with_body(f"<w:p>{'<w:r><w:t>a</w:t></w:r>' * count}</w:p>")),
    "full pages.pdf": (30, lambda count: pdf_file(*[full_page] * count)),
}


async def reading(name, content):
    try:
        source = await read_bytes(name, content)
    except Invalid as refusal:
        return f"refused ({refusal.params['why']})"
    return f"{len(source.text):,} characters{', cut' if source.cut else ''}"


async def measured(name, content):
    began, megabytes = time.monotonic(), 0
    outcome = asyncio.create_task(reading(name, content))
    while not outcome.done():
        with suppress(psutil.NoSuchProcess):
            megabytes = max([megabytes, *(child.memory_info().rss / 1e6 for child in psutil.Process().children())])
        await asyncio.sleep(0.02)
    return f"{outcome.result()}, in {time.monotonic() - began:.1f} s and {megabytes:.0f} MB"


async def hard_files():
    print("one line.docx:", await measured("one line.docx", word_file(run("Tea"))))
    for name, (count, make) in HARD_FILES.items():
        for size in (count, 10 * count):
            print(f"{size:,} {name}:", await measured(name, make(size)))


if __name__ == "__main__":
    asyncio.run(real_files(Path(sys.argv[1])) if sys.argv[1:] else hard_files())
