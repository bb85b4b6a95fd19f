"""Starts a run for each row of a sheet, once every row is known to be good."""

import asyncio
import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from pydantic import ValidationError

from cli.session import Session
from cli.sheets.reader import Row, Sheet, read_sheet
from cli.sources import resolve_source
from cli.ui import display
from cli.ui.answers import Fields
from copydesk.common.text import excerpt, fingerprint
from copydesk.config.budgets import estimate_tokens
from copydesk.config.estimate import Wanted, estimate
from copydesk.config.house_style import PROFILE_ALIASES, profile_named
from copydesk.editorial.length.wanted import figures_passed_over, length_in_a_cell, length_wanted
from copydesk.editorial.sources.gather import SourceGatherer, refuse_if_missing
from copydesk.editorial.sources.readers.result import ranges
from copydesk.errors import DeskError, Invalid, describe_invalid
from copydesk.models.requests import RunRequest, SourceEntry
from copydesk.models.views import Page, Run

_AT_ONCE = 8
_PROBLEMS_SHOWN = 30
_FORMATS = {"markdown": "md", "word": "docx"}

_Sizes = dict[str | SourceEntry, int]  # In tokens.


@dataclass(frozen=True)
class PlannedRun:
    row: Row
    request: RunRequest
    key: str  # The idempotency key, which keeps the row from being started twice.
    plain_key: str  # Release 0.1's key for the row. It leaves out sources, joined columns and merged cells.


def plan(session: Session, file: Path, flags: Fields, joined_columns: Sequence[str]) -> list[PlannedRun]:
    """Reads the sheet and warns of what is left out. If any row is bad, it raises, and names them all."""
    sheet = read_sheet(file, joined_columns)
    _say_what_is_left_out(session, sheet)
    planned = _plan_rows(session, file, sheet.rows, flags)
    if repeats := [each.row.number for each in planned if not each.key.endswith("-1")]:
        session.terminal.warn(f"These rows repeat an earlier one, and each is a run too: {ranges(repeats)}.")
    _say_which_have_no_length(session, planned)
    return planned


async def preview(session: Session, file: Path, planned: list[PlannedRun]) -> None:
    sizes = await _check_sources(session, file, planned, SourceGatherer(session.desk))
    _show(session, [each.request for each in planned])
    _say_what_it_will_cost(session, planned, sizes)


async def start_all(session: Session, file: Path, planned: list[PlannedRun]) -> list[tuple[Run, bool]]:
    """Returns each row's run, and whether it is new."""
    client, at_once = await session.clients.full(), asyncio.Semaphore(_AT_ONCE)

    async def started_before(each: PlannedRun) -> Run | None:
        async with at_once:
            earlier = await client.started_with(each.key)
            if earlier is None and each.plain_key != each.key:
                return await client.started_with(each.plain_key)
            return earlier

    async def start(each: PlannedRun, earlier: Run | None) -> tuple[Run, bool]:
        async with at_once:
            request = each.request.model_copy(update={"requester": session.name, "batch": _name_of(file)})
            return (earlier, False) if earlier else await client.start_once(request, each.key)

    earlier_runs = await asyncio.gather(*map(started_before, planned))
    unstarted = [each for each, earlier in zip(planned, earlier_runs, strict=True) if earlier is None]
    if not session.remote_url:
        sizes = await _check_sources(session, file, unstarted, (await session.clients.local()).gatherer)
        _say_what_it_will_cost(session, unstarted, sizes)
    await session.ensure_desk(needs_model=True)
    return await asyncio.gather(*map(start, planned, earlier_runs))


def _folder_of(file: Path) -> Path:
    return file.resolve().parent


def _name_of(file: Path) -> str:
    return excerpt(file.name, 50)


def _say_what_is_left_out(session: Session, sheet: Sheet) -> None:
    warn = session.terminal.warn
    if sheet.ignored_columns:
        names = excerpt(", ".join(sheet.ignored_columns), 300)
        warn(f"These columns are not read: {names}. --column NAME adds one to each row's brief.")
    if sheet.hidden_rows:
        warn(f"These rows are hidden, and are not started: {ranges(sheet.hidden_rows)}.")
    if sheet.banner_rows:
        warn(f"These rows are merged across columns, like a heading, and are not started: {ranges(sheet.banner_rows)}.")


def _say_which_have_no_length(session: Session, planned: list[PlannedRun]) -> None:
    by_row = {each.row.number: figures_passed_over(each.request) for each in planned}
    passed_over = {row: mentions[0] for row, mentions in by_row.items() if mentions}
    if passed_over:
        figures = excerpt(", ".join(dict.fromkeys(f'"{mention.text}"' for mention in passed_over.values())), 200)
        session.terminal.warn(
            f"No length is enforced in these rows: {ranges(passed_over)}. {figures} may not be for the whole article. "
            "A column headed length sets one."
        )


def _show(session: Session, requests: list[RunRequest]) -> None:
    def cells(request: RunRequest) -> tuple[object, ...]:
        wanted = length_wanted(request)
        length = display.describe_length(wanted).replace(",", "") if wanted else None
        sources = ", ".join(entry.name or "" for entry in map(SourceEntry.of, request.sources))
        brief = excerpt(request.brief, 200)
        return request.profile, request.format, length, request.language, request.title, brief, excerpt(sources, 200)

    terminal = session.terminal
    terminal.json(Page(items=requests))
    if not terminal.as_json:
        terminal.table(("Profile", "Format", "Length", "Language", "Title", "Brief", "Sources"), map(cells, requests))
    terminal.note(f"{display.plural(len(requests), 'row')} would be started, less any that this desk started before.")


def _plan_rows(session: Session, file: Path, rows: list[Row], flags: Fields) -> list[PlannedRun]:
    shared = RunRequest.model_validate({"brief": "-", **flags})  # A bad flag is said once, and not for each row.
    shared_sources = [resolve_source(session, name) for name in shared.sources if isinstance(name, str)]
    settings = None if session.remote_url else session.desk.settings()
    planned, problems, seen = [], [], Counter[str]()

    def key_for(what: str) -> str:
        """A key depends on what a row asks for, so rows may be added or sorted. Equal rows are numbered apart."""
        seen[what] += 1
        return f"batch-{what}-{seen[what]}"

    for row in rows:
        try:
            if row.problem:
                raise Invalid("bad_row", row.problem)
            fields = {"brief": "", **flags, **_as_fields(row.fields)}
            whole = RunRequest.model_validate(fields)
            own_sources = [resolve_source(session, name, sheet=file) for name in row.sources]
            more = {"brief": whole.brief + row.joined, "sources": [*shared_sources, *own_sources]}
            request = RunRequest.model_validate(fields | more)
            if settings:
                profile_named(settings, request.profile)
        except (ValidationError, Invalid) as error:
            said = error.detail if isinstance(error, Invalid) else describe_invalid(error.errors())
            problems.append(f"Row {row.number}: {said}")
            continue
        own_cells = {name: cell for name, cell in row.fields.items() if name == "brief" or name not in row.inherited}
        plain = _identity(RunRequest.model_validate(flags | _as_fields(own_cells)))
        full = _identity(request, *row.sources)
        plain_key = key_for(plain)
        key = plain_key if full == plain else key_for(f"row-{full}")
        planned.append(PlannedRun(row, request, key, plain_key))
    _refuse_if_any(file, problems)
    return planned


def _identity(request: RunRequest, *sources: str) -> str:
    asked = [request.brief, request.title, request.length, request.language, request.profile, request.format]
    return fingerprint([*asked, *sources])


async def _check_sources(session: Session, file: Path, planned: list[PlannedRun], gatherer: SourceGatherer) -> _Sizes:
    """A remote desk has its own sources/, so there a bad source is found only when its row is started."""
    sizes: _Sizes = {}
    if session.remote_url:
        return sizes
    rows_by_source: dict[str | SourceEntry, list[int]] = {}
    for each in planned:
        for entry in each.request.sources:
            rows_by_source.setdefault(entry, []).append(each.row.number)
    problems = []
    for entry, numbers in rows_by_source.items():
        try:
            refuse_if_missing(session.desk.sources, entry, _folder_of(file))
            (source,) = await gatherer.gather([entry], _name_of(file))
        except Invalid as error:
            problems.append(f"{'Rows' if len(numbers) > 1 else 'Row'} {ranges(numbers)}: {error.detail}")
        else:
            sizes[entry] = estimate_tokens(source.text)
            for finding in source.findings:
                session.terminal.warn(finding.message)
    _refuse_if_any(file, problems)
    return sizes


def _say_what_it_will_cost(session: Session, planned: list[PlannedRun], sizes: _Sizes) -> None:
    def wanted(request: RunRequest) -> Wanted:
        length, material = length_wanted(request), sum(sizes[entry] for entry in request.sources)
        return Wanted(request.brief, length.middle if length else None, material, bool(request.title), request.review)

    if session.remote_url or not planned:  # A remote desk's models and prices are not known here.
        return
    with suppress(DeskError):  # Starting the runs meets the same fault, and says so.
        if found := estimate(session.desk, [wanted(each.request) for each in planned]):
            cost = "A model has no price." if found.cost is None else f"Cost {found.cost:,.4f}."
            session.terminal.note(
                f"Estimate: {display.plural(found.calls, 'model call')}, about {found.input_tokens:,} tokens in and "
                f"{found.output_tokens:,} out. {cost} That counts no revision and no cache."
            )


def _refuse_if_any(file: Path, problems: list[str]) -> None:
    if problems:
        lines = problems[:_PROBLEMS_SHOWN]
        if len(problems) > _PROBLEMS_SHOWN:
            lines.append(f"… and {len(problems) - _PROBLEMS_SHOWN:,} more.")
        lines.append(f"Nothing was started; mend {file}, and run this again.")
        raise Invalid("bad_rows", "\n".join(lines))


def _as_fields(cells: dict[str, str]) -> Fields:
    fields: Fields = {name: cell.replace("\r\n", "\n").replace("\xa0", " ") for name, cell in cells.items()}
    plain = {name: unicodedata.normalize("NFKC", cell).casefold() for name, cell in cells.items()}
    if "length" in cells:
        number = re.sub(r"(?<=\d)[.,]0{1,2}$", "", plain["length"])
        if re.fullmatch(r"\d([.,]\d+)?e\+?0?\d", number):  # A column in scientific format is saved as 1.2E+03.
            number = f"{float(number.replace(',', '.')):.0f}"
        if not (length := length_in_a_cell(number)):
            raise Invalid("bad_row", f'length: "{excerpt(cells["length"], 40)}" is not a length, such as 1200.')
        fields["length"], fields["length_side"] = length
    for name, spellings in (("profile", PROFILE_ALIASES), ("format", _FORMATS)):
        if name in cells:
            fields[name] = spellings.get(plain[name], plain[name])
    return fields
