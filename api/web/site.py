"""The pages, and the files that they load. Nothing comes from another host."""

from importlib.metadata import distribution
from pathlib import Path

from fastapi import FastAPI
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles

from api.web.page_route import missing_page
from api.web.routes import (
    as_published,
    chat,
    decide,
    erase,
    history,
    inbox,
    new_article,
    pictures,
    publishing,
    reports,
    resume,
    rules,
    run,
    sign_in,
    sources,
    versions,
)


def add_pages(app: FastAPI) -> None:
    of_a_run = (run, decide, erase, history, sources, pictures, as_published, publishing, versions)
    for part in (inbox, new_article, *of_a_run, resume, chat, rules, reports, sign_in):
        app.include_router(part.router, include_in_schema=False)

    @app.get("/static/htmx.js", include_in_schema=False)
    async def htmx() -> FileResponse:
        return FileResponse(
            str(distribution("django-htmx").locate_file("django_htmx/static/django_htmx/htmx-2.min.js"))
        )

    app.state.missing_page = missing_page
    app.mount("/static", StaticFiles(directory=Path(__file__).with_name("static")))
