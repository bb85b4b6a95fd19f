"""The `rules` commands: what the desk has learnt, and deciding what it keeps."""

import re
from typing import TYPE_CHECKING, Annotated

from typer import Argument, BadParameter, Context, Option, Typer

from cli.commands.options import Approver, Json, Reason
from cli.commands.runner import with_session
from cli.exits import Exit

if TYPE_CHECKING:
    from cli.session import Session
    from copydesk.models.rules import Rule

app = Typer(help="List, propose, accept and decline house rules.")


def _an_id(typed: str) -> str:
    if not re.fullmatch(r"[\w-]+", typed):
        raise BadParameter("no rule has such an id; `copydesk rules` lists them.")
    return typed


RuleId = Annotated[str, Argument(metavar="ID", callback=_an_id, help="As `rules` lists it.")]


@app.callback(invoke_without_command=True)
def _by_itself(context: Context, as_json: Json = False) -> None:
    if context.invoked_subcommand is None:
        list_rules(as_json=as_json)
    elif as_json:
        context.default_map = {context.invoked_subcommand: {"as_json": True}}


@app.command("list")
@with_session
async def list_rules(session: "Session", as_json: Json = False) -> Exit:
    """List the rules, with those that wait for a decision first."""
    from cli.ui.reports import show_rules
    from copydesk.models.rules import Rule
    from copydesk.models.views import Page

    session.say_which_desk()
    page = await session.clients.read(lambda client: client.rules()) if session.has_record else Page[Rule](items=[])
    show_rules(session.terminal, page)
    return Exit.DONE


@app.command()
@with_session
async def propose(
    session: "Session",
    note: Annotated[str | None, Argument(metavar="[NOTE]", help="What to tell the models each time.")] = None,
    wrong: Annotated[str | None, Option(metavar="WORDS", help="What is not to be written.")] = None,
    right: Annotated[str | None, Option(metavar="WORDS", help="What is written in its place.")] = None,
    profile: Annotated[str | None, Option(help="Only for this one. Default: all.")] = None,
    approver: Approver = None,
    as_json: Json = False,
) -> Exit:
    """Propose a rule. Nothing uses it until it is accepted."""
    from copydesk.models.rules import RuleProposal

    if not (note or wrong or right):
        raise BadParameter("give a note, or --wrong with the words that are not to be written.", param_hint="NOTE")
    asked = RuleProposal(text=note, wrong=wrong, right=right, profile=profile, approver=session.name)
    session.say_which_desk()
    return _shown(session, await session.clients.ask(lambda client: client.propose_rule(asked)))


@app.command()
@with_session
async def accept(
    session: "Session", rule: RuleId, reason: Reason = None, approver: Approver = None, as_json: Json = False
) -> Exit:
    """Put a rule into the prompts and the checks, for drafts that wait too."""
    from copydesk.models.rules import RuleDecision

    session.say_which_desk()
    decision = RuleDecision(approver=session.name, reason=reason)
    return _shown(session, await session.clients.ask(lambda client: client.accept_rule(rule, decision)))


@app.command()
@with_session
async def decline(
    session: "Session", rule: RuleId, reason: Reason = None, approver: Approver = None, as_json: Json = False
) -> Exit:
    """Turn a proposal down, or undo an acceptance."""
    from copydesk.models.rules import RuleDecision

    session.say_which_desk()
    decision = RuleDecision(approver=session.name, reason=reason)
    return _shown(session, await session.clients.ask(lambda client: client.decline_rule(rule, decision)))


def _shown(session: "Session", rule: "Rule") -> Exit:
    session.terminal.json(rule)
    session.terminal.print(f"Rule {rule.id} is {rule.state}: {rule.text}")
    if rule.state == "proposed":
        session.terminal.print(f"An editor accepts it with `copydesk rules accept {rule.id}`")
    return Exit.DONE
