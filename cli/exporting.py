"""The audit as JSON Lines, which is exact, or as CSV, which is for spreadsheets."""

import csv
import io
import json
import sys

from cli.terminal import json_text, visible
from copydesk.models.views import AuditEntry
from copydesk.record.audit import STORED

_FORMULA_STARTS = ("=", "+", "-", "@", "＝", "＋", "－", "＠")


def export(entries: list[AuditEntry], form: str) -> None:
    if form == "jsonl":
        sys.stdout.writelines(f"{json_text(entry, _exported(entry))}\n" for entry in entries)
        return
    sheet = io.StringIO()
    rows = ([_cell(value) for value in entry.model_dump(mode="json").values()] for entry in entries)
    csv.writer(sheet).writerows([AuditEntry.model_fields, *rows])
    text = sheet.getvalue()
    # Without the mark, Excel takes UTF-8 for the local code page, and garbles Chinese.
    sys.stdout.buffer.write(text.encode("utf-8" if text.isascii() else "utf-8-sig"))


def _exported(entry: AuditEntry) -> set[str]:
    """Only what is hashed, so that a line can be checked as it stands."""
    return STORED | {"withheld"} if entry.withheld else STORED


def _cell(value: object) -> str:
    text = json.dumps(value, ensure_ascii=False) if isinstance(value, dict) else "" if value is None else str(value)
    text = visible(text)
    return f"'{text}" if text.lstrip().startswith(_FORMULA_STARTS) else text
