"""The `html` format: one page with its styles inside."""

from datetime import datetime

from jinja2 import Environment, PackageLoader

from copydesk.editorial.formats.document import Document
from copydesk.editorial.formats.html_writer import HtmlWriter
from copydesk.editorial.formats.problems import Output

TEMPLATES = Environment(loader=PackageLoader("copydesk.editorial.formats"), autoescape=True, keep_trailing_newline=True)


def write(document: Document, date: datetime) -> Output:
    writer = HtmlWriter()
    parts = (writer.heading(document.heading), writer.blocks(document.body.children), writer.notes(document.notes))
    page = TEMPLATES.get_template("page.html").render(document=document, article="\n".join(filter(None, parts)))
    return Output(page.encode())
