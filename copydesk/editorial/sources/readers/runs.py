"""Marks raised, lowered and struck-out runs of text in a sheet's cell or on a slide, and translates symbol fonts."""

from copydesk.editorial.sources.readers.elements import Element, attribute, is_on, value_of
from copydesk.editorial.sources.readers.superscripts import lowered, raised, struck
from copydesk.editorial.sources.readers.symbol_fonts import as_drawn


def with_runs_marked(part: Element) -> Element:
    for properties in part.iter("{*}rPr"):
        run = properties.getparent()
        if run is not None and (text := run.find("{*}t")) is not None and text.text:
            text.text = with_formatting_marked(text.text, properties)
    return part


def with_formatting_marked(text: str, properties: Element) -> str:
    """`properties` are a run's own, or a cell's font."""
    named = value_of(properties.find("{*}rFont")) or value_of(properties.find("{*}name"))
    text = as_drawn(text, attribute(properties.find("{*}sym"), "typeface"), only_private=True)
    text = as_drawn(text, named or attribute(properties.find("{*}latin"), "typeface"))
    alignment, baseline = value_of(properties.find("{*}vertAlign")), float(properties.get("baseline", "0").rstrip("%"))
    if alignment == "superscript" or baseline > 0:
        text = raised(text)
    elif alignment == "subscript" or baseline < 0:
        text = lowered(text)
    return struck(text) if is_on(properties.find("{*}strike")) else text
