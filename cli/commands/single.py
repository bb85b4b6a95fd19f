from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from cli.commands.options import Json, given
from cli.commands.write import Language, Length, Profile, Search, Sources, length_fields

app = Typer()
Brief = Annotated[str, Argument(metavar="BRIEF", help="What the piece is about.")]


def _run(as_json: bool, file: Path | None = None, **fields: object) -> None:
    from cli import conversation
    from cli.session import Session

    Session(as_json).run(conversation.single_step, given(**fields), file)


@app.command()
def titles(
    brief: Brief,
    language: Language = None,
    profile: Profile = None,
    sources: Sources = None,
    search: Search = False,
    as_json: Json = False,
) -> None:
    """Print titles for a brief, and write nothing."""
    _run(as_json, only="titles", brief=brief, language=language, profile=profile, sources=sources, search=search)


@app.command()
def outline(
    brief: Brief,
    title: Annotated[str | None, Option(help="The title, if there is one.")] = None,
    length: Length = None,
    language: Language = None,
    profile: Profile = None,
    sources: Sources = None,
    search: Search = False,
    as_json: Json = False,
) -> None:
    """Print an outline for a brief, and write nothing."""
    asked = given(title=title, language=language, profile=profile, sources=sources, search=search)
    _run(as_json, None, only="outline", brief=brief, **asked, **length_fields(length))


@app.command()
def rewrite(
    file: Annotated[Path, Argument(metavar="FILE", help="Any kind of file that can be a source.")],
    note: Annotated[str, Argument(metavar="[NOTE]", help="What to change.")] = "Make it clearer and tighter.",
    language: Language = None,
    profile: Profile = None,
    review: Annotated[bool, Option("--review", help="Have three models review the result.")] = False,
    as_json: Json = False,
) -> None:
    """Print a rewritten text, and leave the file as it is."""
    _run(as_json, file, only="rewrite", brief=note, language=language, profile=profile, review=review)
