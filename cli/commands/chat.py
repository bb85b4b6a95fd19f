from typing import Annotated

from typer import Argument, Option, Typer

from cli.commands.options import Approver, ExpiresIn, Json, Reason, RunId, given
from cli.commands.write import Profile

app = Typer()


@app.command()
def chat(
    message: Annotated[str | None, Argument(metavar="[MESSAGE]", help="Ask this alone, and then return.")] = None,
    earlier: Annotated[str | None, Option("--chat", metavar="ID", help="Go on with this chat.")] = None,
    profile: Profile = None,
    expires_in: ExpiresIn = None,
    approver: Approver = None,
    reason: Reason = None,
    as_json: Json = False,
) -> None:
    """Ask the coordinator for anything else: titles, a rewrite of a file, a question about the record."""
    from cli import chatting
    from cli.session import Session

    terms = given(profile=profile, expires_in=expires_in)
    Session(as_json, approver, reason).run(chatting.chat, message, earlier, terms)


@app.command()
def stop(run: RunId, reason: Reason = None, approver: Approver = None, as_json: Json = False) -> None:
    """Stop a chat's turn, and cancel the articles that it began. The chat goes on."""
    from cli import chatting
    from cli.session import Session

    Session(as_json, approver, reason).run(chatting.stop, run)
