"""A draft's citations as readers get them: with a list, as links, or not at all. The gate shows every marker."""

import re
from collections.abc import Sequence

from copydesk.editorial.sources import source_list
from copydesk.editorial.sources.citations import CITATION, CODE
from copydesk.editorial.sources.source import Source
from copydesk.models.settings import Citations

_CODE_OR_MARKERS = re.compile(rf"{CODE.pattern}|(?P<space>(?<=\S) ?)?(?P<markers>(?:{CITATION.pattern})+)", re.DOTALL)
_ADDRESS = re.compile(r"<(https?://[^\s<>]+)>|]\((https?://[^\s()]+)\)|(https?://[!-~]*[\w/])")
_OWN_ENTRY = re.compile(r"^\W{0,4}\[\d{1,3}\\?]", re.MULTILINE)
_NUMBER = re.compile(r"\d+")


def for_readers(content: str, sources: Sequence[Source], citations: Citations) -> str:
    """A source with no public label or address loses its markers and its entry, and the others close up."""
    if not sources:
        return content
    if citations == "list" and not source_list.located(content) and not _OWN_ENTRY.search(content):
        listed = source_list.updated("", "", content, sources)  # Its markers would lead nowhere.
        content = f"{content.rstrip()}\n\n{listed}\n" if listed else content
    span = source_list.located(content) or slice(len(content), len(content))
    heading, entries = _parts_of(content[span])
    numbers = range(1, len(sources) + 1)
    if citations == "list":
        unnamed = {number for number, entry in entries.items() if source_list.names_nothing(entry)}
        if not entries:  # A brought draft may have a list of its own kind, or one whose numbers were removed.
            unnamed = {number for number in numbers if sources[number - 1].internal}
        # A brought draft's list may go on past its sources, and is then left with its own numbers.
        closes_up = bool(entries) and max(entries) in numbers
        shown = {number: number - closes_up * sum(other < number for other in unnamed) for number in numbers}
        markers = {number: f"[{shown[number]}]" for number in numbers if number not in unnamed}
        kept = [
            _NUMBER.sub(str(shown.get(number, number)), entry, count=1)
            for number, entry in entries.items()
            if number not in unnamed
        ]
        if not unnamed:
            return content
        listed = heading + "".join(kept) if kept or not entries else ""
    else:
        addresses = {number: _address_of(entries.get(number, ""), sources[number - 1]) for number in numbers}
        linked = [number for number in numbers if addresses[number] and citations == "links"]
        markers = {number: f"[\\[{shown}\\]](<{addresses[number]}>)" for shown, number in enumerate(linked, 1)}
        listed = ""
    before, after = (_with_markers(text, markers, numbers) for text in (content[: span.start], content[span.stop :]))
    return "\n\n".join(part.strip("\r\n") for part in (before, listed, after) if part.strip()) + "\n"


def _parts_of(listed: str) -> tuple[str, dict[int, str]]:
    """The list's heading, and each entry by its number, with any lines that continue it."""
    heading, entries, number = "", dict[int, str](), None
    for line in listed.splitlines(keepends=True):
        if number := source_list.number_of(line) or number:
            entries[number] = entries.get(number, "") + line
        else:
            heading += line
    return heading, entries


def _address_of(entry: str, source: Source) -> str | None:
    """A person may have typed one into the entry."""
    found = _ADDRESS.search(entry)
    return next(filter(None, found.groups())) if found else source.public_url


def _with_markers(text: str, markers: dict[int, str], numbers: range) -> str:
    def replaced(found: re.Match[str]) -> str:
        cited = [int(number) for number in _NUMBER.findall(found["markers"] or "")]
        if not cited or any(number not in numbers for number in cited):  # It is code, or a figure in brackets.
            return found[0]
        kept = "".join(markers.get(number, "") for number in dict.fromkeys(cited))
        # After "!", a link would become an image.
        space = found["space"] or (" " if text[found.start() - 1 : found.start()] == "!" else "")
        return kept and space + kept

    return _CODE_OR_MARKERS.sub(replaced, text)
