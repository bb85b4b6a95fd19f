"""Brings the Chinese catalogue up to date with the code and the templates, and lists what is still to translate."""

from pathlib import Path

from babel.messages import Catalog
from babel.messages.extract import extract_from_dir
from babel.messages.pofile import read_po, write_po

ROOT = Path(__file__).resolve().parents[1]
CATALOGUE = ROOT / "copydesk/common/locale/zh.po"


def in_the_source() -> list[str | tuple[str, ...]]:
    methods = [("**.py", "python"), ("**/templates/**.html", "jinja2.ext:babel_extract")]
    found = (extract_from_dir(ROOT / package, methods) for package in ("api", "copydesk", "worker"))
    return list(dict.fromkeys(message for package in found for _, _, message, _, _ in package))


def in_the_catalogue() -> Catalog:
    with CATALOGUE.open("rb") as file:
        return read_po(file)


if __name__ == "__main__":
    old, new = in_the_catalogue(), Catalog("zh", header_comment="", fuzzy=False)
    for message in in_the_source():
        new.add(message, known.string if (known := old.get(message)) else "")
        if not (known and any(known.string)):
            print(message)
    with CATALOGUE.open("wb") as file:
        file.write(b'msgid ""\nmsgstr ""\n"Language: zh\\n"\n"Plural-Forms: nplurals=1; plural=0;\\n"\n')
        file.write(b'"Content-Type: text/plain; charset=utf-8\\n"\n\n')
        write_po(file, new, width=120, omit_header=True)
