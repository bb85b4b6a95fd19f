"""`batch`: a run for each row of a sheet, once every row is known to be good."""

import asyncio
import re
import unicodedata
from collections import Counter
from pathlib import Path

from pydantic import ValidationError

from cli import showing
from cli.exits import Exit
from cli.prompting import Fields
from cli.session import Session
from cli.sheets import Row, read_sheet
from copydesk.checks.length import length_in_a_cell
from copydesk.errors import Invalid, describe_invalid
from copydesk.house import PROFILE_ALIASES, profile_named
from copydesk.models.requests import RunRequest
from copydesk.models.views import Page, Run
from copydesk.sources.material import read_sources
from copydesk.text import excerpt, fingerprint

_AT_ONCE = 8
_PROBLEMS_SHOWN = 30
_FORMATS = {"markdown": "md", "word": "docx"}


async def batch(session: Session, file: Path, flags: Fields, dry_run: bool) -> Exit:
    session.say_which_desk()
    terminal, sheet = session.terminal, read_sheet(file)
    if sheet.ignored_columns:
        terminal.warn(f"These columns are not read: {excerpt(', '.join(sheet.ignored_columns), 300)}.")
    requests = _checked(session, file, sheet.rows, flags)
    keys = _keys(requests)
    if twins := [str(row.number) for row, key in zip(sheet.rows, keys, strict=True) if not key.endswith("-1")]:
        terminal.warn(f"These rows repeat an earlier one, and each is a run too: {excerpt(', '.join(twins), 300)}.")
    if dry_run:
        terminal.json(Page(items=requests))
        if not terminal.as_json:
            rows = [(r.profile, r.format, r.length, r.language, r.title, excerpt(r.brief, 200)) for r in requests]
            terminal.table(("Profile", "Format", "Length", "Language", "Title", "Brief"), rows)
        terminal.say(
            f"{showing.counted(len(requests), 'row')} would be started, less any that this desk started before."
        )
        return Exit.DONE

    client, at_once = await session.client(), asyncio.Semaphore(_AT_ONCE)
    await session.need_desk(model=True)

    shared = {"requester": session.name, "batch": excerpt(file.name, 50)}

    async def start(request: RunRequest, key: str) -> tuple[Run, bool]:
        async with at_once:
            return await client.start_once(request.model_copy(update=shared), key)

    started = await asyncio.gather(*map(start, requests, keys))
    terminal.json(Page(items=[run for run, _ in started]))
    new = sum(is_new for _, is_new in started)
    earlier = f"; {len(started) - new:,} had been started before" if new < len(started) else ""
    terminal.tell(f"Started {showing.counted(new, 'run')}{earlier}. Answer them with `copydesk inbox --review`")
    return Exit.DONE


def _checked(session: Session, file: Path, rows: list[Row], flags: Fields) -> list[RunRequest]:
    shared = RunRequest.model_validate({"brief": "-", **flags})  # A bad flag is said once, and not for each row.
    settings = None if session.remote_url else session.desk.settings()
    if settings:
        read_sources(session.desk.sources, shared.sources)
    requests, problems = [], []
    for row in rows:
        try:
            if row.problem:
                raise Invalid("bad_row", row.problem)
            requests.append(RunRequest.model_validate({"brief": "", **flags, **_as_fields(row.fields)}))
            if settings:
                profile_named(settings, requests[-1].profile)
        except (ValidationError, Invalid) as error:
            said = error.detail if isinstance(error, Invalid) else describe_invalid(error.errors())
            problems.append(f"Row {row.number}: {said}")
    if problems:
        more = [f"… and {len(problems) - _PROBLEMS_SHOWN:,} more."] if problems[_PROBLEMS_SHOWN:] else []
        lines = [*problems[:_PROBLEMS_SHOWN], *more, f"Nothing was started; mend {file}, and run this again."]
        raise Invalid("bad_rows", "\n".join(lines))
    return requests


def _as_fields(cells: dict[str, str]) -> Fields:
    fields: Fields = {name: cell.replace("\r\n", "\n").replace("\xa0", " ") for name, cell in cells.items()}
    plain = {name: unicodedata.normalize("NFKC", cell).casefold() for name, cell in cells.items()}
    if "length" in cells:
        number = re.sub(r"(?<=\d)[.,]0{1,2}$", "", plain["length"])
        if re.fullmatch(r"\d([.,]\d+)?e\+?0?\d", number):  # As a column in scientific format is saved.
            number = f"{float(number.replace(',', '.')):.0f}"
        if not (length := length_in_a_cell(number)):
            raise Invalid("bad_row", f'length: "{excerpt(cells["length"], 40)}" is not a length, such as 1200.')
        fields["length"] = length
    for name, spellings in (("profile", PROFILE_ALIASES), ("format", _FORMATS)):
        if name in cells:
            fields[name] = spellings.get(plain[name], plain[name])
    return fields


def _keys(requests: list[RunRequest]) -> list[str]:
    """By what a row asks for, so that rows may be added or sorted. The second of two equal rows is another run."""
    seen, keys = Counter[str](), []
    for request in requests:
        what = fingerprint(
            [request.brief, request.title, request.length, request.language, request.profile, request.format]
        )
        seen[what] += 1
        keys.append(f"batch-{what}-{seen[what]}")
    return keys
