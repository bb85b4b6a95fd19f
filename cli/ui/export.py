"""The audit as JSON Lines, which is exact, or as CSV, which is for spreadsheets."""

import csv
import io
import json
import sys

from cli.ui.terminal import json_text, visible
from copydesk.models.views import AuditEntry
from copydesk.record.audit import STORED

_FORMULA_STARTS = ("=", "+", "-", "@", "＝", "＋", "－", "＠")


def export_audit(entries: list[AuditEntry], form: str) -> None:
    if form == "jsonl":
        sys.stdout.writelines(f"{json_text(entry, _exported(entry))}\n" for entry in entries)
        return
    sheet = io.StringIO()
    rows = ([_cell(value) for value in entry.model_dump(mode="json").values()] for entry in entries)
    csv.writer(sheet).writerows([AuditEntry.model_fields, *rows])
    text = sheet.getvalue()
    # Without a byte order mark, Excel takes UTF-8 for the local code page, and garbles Chinese.
    sys.stdout.buffer.write(text.encode("utf-8" if text.isascii() else "utf-8-sig"))


def _exported(entry: AuditEntry) -> set[str]:
    """Only the fields that the entry's hash covers, so that anyone can check an exported line against it."""
    return STORED | {"withheld"} if entry.withheld else STORED


def _cell(value: object) -> str:
    """A spreadsheet runs a cell that starts like a formula, so such a cell gets an apostrophe before it."""
    if value is None:
        return ""
    text = visible(json.dumps(value, ensure_ascii=False) if isinstance(value, dict) else str(value))
    return f"'{text}" if text.lstrip().startswith(_FORMULA_STARTS) else text
