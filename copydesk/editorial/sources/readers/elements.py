"""Helpers for the XML of an Office file. They ignore namespaces, because Strict OOXML uses different ones."""

from typing import TypeAlias

from lxml import etree

Element: TypeAlias = etree._Element


def children(element: Element | None) -> list[Element]:
    return [] if element is None else list(element.iterchildren("{*}*"))


def name_of(element: Element) -> str:
    return etree.QName(element).localname


def attribute(element: Element | None, name: str) -> str | None:
    items = () if element is None else element.items()
    return next((value for key, value in items if key.rpartition("}")[2] == name), None)


def value_of(element: Element | None) -> str | None:
    return attribute(element, "val")


def is_on(switch: Element | None) -> bool:
    return switch is not None and value_of(switch) not in ("0", "false", "off")


def tag_like(element: Element, name: str) -> str:
    return etree.QName(etree.QName(element).namespace, name).text


def added(parent: Element, *path: str, text: str | None = None) -> Element:
    """Appends a chain of nested elements, and returns the innermost."""
    for name in path:
        parent = etree.SubElement(parent, tag_like(parent, name))
    parent.text = text
    return parent


def remove(element: Element) -> None:
    if (parent := element.getparent()) is not None:
        parent.remove(element)
