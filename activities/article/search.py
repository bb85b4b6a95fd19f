"""The search step. Whatever fails in it is a finding: an article can be written without it."""

import asyncio
from dataclasses import replace
from typing import NamedTuple

import httpx2
from sqlalchemy import Connection
from temporalio import activity

from activities.model.calls import heartbeating
from copydesk.common.addresses import is_loopback
from copydesk.common.text import excerpt
from copydesk.desk import Desk
from copydesk.editorial.sources.fetch import proxy_of
from copydesk.editorial.sources.gather import read_address
from copydesk.editorial.sources.source import Source
from copydesk.errors import DeskError
from copydesk.models.findings import finding
from copydesk.models.settings import Search
from copydesk.models.steps import (
    Findings,
    SearchStep,
)
from copydesk.models.views import Finding
from copydesk.record import events, runs, sources
from copydesk.record.database import Record

_QUERY_CHARACTERS = 200
_SECONDS = 30


class Hit(NamedTuple):
    title: str
    url: str


class SearchActivities:
    def __init__(self, desk: Desk, record: Record) -> None:
        self._desk = desk
        self._record = record

    @activity.defn
    async def search_web(self, step: SearchStep) -> Findings:
        async with heartbeating():
            if (earlier := await self._record.read(_outcome, step.run)) is not None:
                return earlier
            brief = (await self._record.read(runs.request_of, step.run)).brief
            found, problems = await search(self._desk, brief)
            return await self._record.write(_store, step.run, found, Findings(findings=problems))


async def search(desk: Desk, query: str) -> tuple[list[Source], list[Finding]]:
    query = excerpt(query, _QUERY_CHARACTERS)
    try:
        settings = desk.settings().search
        async with asyncio.timeout(_SECONDS):
            hits = await (_searxng(settings, query) if settings.searxng_url else _ddgs(settings, query, proxy_of(desk)))
    except Exception as error:  # Only the kind is kept: a message may hold the address and its password.
        why = error.detail if isinstance(error, DeskError) else type(error).__name__
        return [], [finding("search.failed", why=why)]
    hits = list({hit.url: hit for hit in hits}.values())[: settings.pages]
    read = await asyncio.gather(*(_read(desk, hit) for hit in hits))
    problems = [each for each in read if isinstance(each, Finding)] if hits else [finding("search.empty")]
    return [each for each in read if isinstance(each, Source)], problems


async def _searxng(settings: Search, query: str) -> list[Hit]:
    url = httpx2.URL(f"{(settings.searxng_url or '').removesuffix('/search')}/search")
    async with httpx2.AsyncClient(trust_env=not is_loopback(url.host), timeout=None) as http:
        results = (await http.get(url, params={"q": query, "format": "json"})).raise_for_status().json()["results"]
    return [Hit(str(result.get("title") or ""), str(result["url"])) for result in results]


async def _ddgs(settings: Search, query: str, proxy: str | None) -> list[Hit]:
    def ask() -> list[Hit]:
        from ddgs import DDGS
        from ddgs.exceptions import DDGSException

        try:
            results = DDGS(proxy=proxy).text(query, max_results=settings.pages)
        except DDGSException as error:
            if "No results found" in str(error):  # It raises the same class for a failure.
                return []
            raise
        return [Hit(result["title"], result["href"]) for result in results]

    return await asyncio.to_thread(ask)


async def _read(desk: Desk, hit: Hit) -> Source | Finding:
    """The page, or why not."""
    try:
        page = await read_address(desk, hit.url)
    except DeskError as error:
        return finding("search.page", url=excerpt(hit.url, 200), why=error.params.get("cause", error.detail))
    title = excerpt(hit.title, 200)
    return replace(page, name=title or page.name, title=page.title or title or None)


def _outcome(db: Connection, run: str) -> Findings | None:
    stored = events.first(db, run, "searched")
    return None if stored is None else Findings.model_validate(stored)


def _store(db: Connection, run: str, found: list[Source], findings: Findings) -> Findings:
    if (earlier := _outcome(db, run)) is not None:
        return earlier
    sources.add(db, run, found)
    events.add(db, run, "searched", pages=[source.url for source in found], **findings.model_dump())
    return findings
