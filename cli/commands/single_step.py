"""The commands that do one step of an article, print its result, and write no file."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option, Typer

from cli.commands.options import Json, Language, Length, Profile, Search, Sources, length_fields
from cli.commands.runner import with_session
from cli.commands.write import start_and_follow
from cli.exits import Exit
from cli.ui.answers import given

if TYPE_CHECKING:
    from cli.session import Session

app = Typer()
Brief = Annotated[str, Argument(metavar="BRIEF", help="What the piece is about.")]


@app.command()
@with_session
async def titles(
    session: "Session",
    brief: Brief,
    language: Language = None,
    profile: Profile = None,
    sources: Sources = None,
    search: Search = False,
    as_json: Json = False,
) -> Exit:
    """Print titles for a brief, and write nothing."""
    fields = given(brief=brief, language=language, profile=profile, sources=sources, search=search)
    return await start_and_follow(session, fields | {"only": "titles"})


@app.command()
@with_session
async def outline(
    session: "Session",
    brief: Brief,
    title: Annotated[str | None, Option(help="The title, if there is one.")] = None,
    length: Length = None,
    language: Language = None,
    profile: Profile = None,
    sources: Sources = None,
    search: Search = False,
    as_json: Json = False,
) -> Exit:
    """Print an outline for a brief, and write nothing."""
    fields = given(brief=brief, title=title, language=language, profile=profile, sources=sources, search=search)
    return await start_and_follow(session, fields | length_fields(length) | {"only": "outline"})


@app.command()
@with_session
async def rewrite(
    session: "Session",
    file: Annotated[Path, Argument(metavar="FILE", help="Any kind of file that can be a source.")],
    note: Annotated[str, Argument(metavar="[NOTE]", help="What to change.")] = "Make it clearer and tighter.",
    language: Language = None,
    profile: Profile = None,
    review: Annotated[bool, Option("--review", help="Have three models review the result.")] = False,
    as_json: Json = False,
) -> Exit:
    """Print a rewritten text, and leave the file as it is."""
    from copydesk.editorial.sources.gather import read_file

    source = await read_file(file, str(file))
    for finding in source.findings:
        session.terminal.warn(finding.message)
    fields = given(brief=note, text=source.text, language=language, profile=profile, review=review)
    return await start_and_follow(session, fields | {"only": "rewrite"})
