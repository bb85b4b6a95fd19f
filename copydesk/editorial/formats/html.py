"""The `html` format: one page with its styles inside."""

from datetime import datetime
from functools import partial

from jinja2 import Environment, PackageLoader

from copydesk.editorial.formats.document import Document
from copydesk.editorial.formats.html_writer import HtmlWriter
from copydesk.editorial.formats.problems import Output
from copydesk.editorial.markdown.tree import Node

TEMPLATES = Environment(loader=PackageLoader("copydesk.editorial.formats"), autoescape=True, keep_trailing_newline=True)


def embedded(document: Document, image: Node) -> str:
    """The address at which a page holds the picture itself."""
    return found.data_url if (found := document.picture_of(image)) else image.address


def write(document: Document, date: datetime) -> Output:
    writer = HtmlWriter(partial(embedded, document))
    parts = (writer.heading(document.heading), writer.blocks(document.blocks_with_cover), writer.notes(document.notes))
    page = TEMPLATES.get_template("page.html").render(document=document, article="\n".join(filter(None, parts)))
    return Output(page.encode())
