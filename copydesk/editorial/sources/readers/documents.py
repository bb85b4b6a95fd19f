"""Reading bytes of a known kind. Each library is slow to import, so it is imported when its kind comes."""

from dataclasses import replace

from copydesk.common import limits
from copydesk.common.decoding import decoded
from copydesk.editorial.sources.readers.garbled_text import damaged_place, is_garbled, private_place
from copydesk.editorial.sources.readers.result import Gap, Kind, Reading, Unreadable, cleaned

_MOST_BYTES_A_CHARACTER = 4


def read(content: bytes, kind: Kind, charset: str | None = None, url: str | None = None) -> Reading:
    if kind == "pdf":
        from copydesk.editorial.sources.readers.pdf import read_pdf

        return checked(read_pdf(content))
    if kind == "office":
        from copydesk.editorial.sources.readers.office import read_office

        return checked(read_office(content))
    if kind == "draft":
        from copydesk.editorial.sources.readers.word_draft import read_word_draft

        return checked(read_word_draft(content))
    if kind == "html":
        from copydesk.editorial.sources.readers.html import read_html

        return checked(read_html(content, charset, url))
    enough = _MOST_BYTES_A_CHARACTER * (limits.SOURCE_TEXT_BYTES + 1)
    if (text := decoded(content[:enough])) is None:
        raise Unreadable("kind")
    return checked(Reading(cleaned(text), cut=len(content) > enough))


def checked(reading: Reading) -> Reading:
    """Cuts the text to the limit and notes any garbled place. Raises Unreadable if nothing usable is there."""
    if not reading.text:
        raise Unreadable("empty")
    if is_garbled(reading.text):
        raise Unreadable("garbled")
    text = reading.text.encode()[: limits.SOURCE_TEXT_BYTES].decode(errors="ignore")
    if len(text) < len(reading.text):
        pages = [start for start in reading.pages if start < len(text)]
        # A number that was cut in half would be a wrong figure.
        reading = replace(reading, text=text.rstrip("0123456789.,"), pages=pages, cut=True)
    if place := damaged_place(reading.text) or private_place(reading.text):
        reading = replace(reading, gaps=[*reading.gaps, Gap("characters", place)])
    return reading
