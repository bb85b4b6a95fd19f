"""The questions at a gate. Each `ask_` function returns the fields of a decision, or None to leave the gate open."""

from cli.ui import answers
from cli.ui.answers import Fields
from cli.ui.terminal import Terminal, visible
from copydesk.claims.attention import needing_attention
from copydesk.editorial.frame import Frame
from copydesk.errors import Unavailable
from copydesk.models.views import Gate, GateKind

STEP_THROUGH: Fields = {"action": "check"}  # No decision yet: the person wants to see each finding first.
APPROVALS = {
    GateKind.OUTLINE: "Write from this outline?",
    GateKind.WRITE: "Write this file?",
    GateKind.TOOL: "Make this call?",
    GateKind.RESUME: "Try that step again?",
    GateKind.DELIVERY: "Go ahead at that destination?",
    GateKind.RETRACT: "Take these posts down?",
}


def approval_question(gate: Gate) -> str:
    if gate.kind is GateKind.WRITE and gate.destinations:
        return f"Write this file, and send it to {', '.join(gate.destinations)}?"
    return APPROVALS.get(gate.kind, "")


def ask_title(terminal: Terminal, gate: Gate) -> Fields | None:
    offered = len(gate.titles or [])
    other_ways = "type your own, r for others, or l for later" if terminal.interactive else "or type your own"
    while (line := terminal.ask(f"Pick a title (1-{offered}), {other_ways}:")) is not None:
        if terminal.interactive and answers.normalized(line) == "r":
            return {"action": "revise"}
        if terminal.interactive and answers.is_later(line):
            break
        answer = answers.title_answer(line)
        is_doubtful = terminal.interactive and answer.get("title") and answers.reads_as_an_answer(line)
        if is_doubtful and not terminal.confirm(f'Use "{visible(line.strip())}" as the title?'):
            continue
        if answer.get("title") or answer.get("choice") in range(1, offered + 1):
            return {"action": "pick", **answer}
        terminal.warn(f'Give a number from 1 to {offered}, or a title. Put a title such as "1984" in quotes.')
        if not terminal.interactive:
            break
    return None


def ask_about_text(terminal: Terminal, gate: Gate) -> Fields | None:
    """At an outline gate or a write gate."""
    question, is_write = approval_question(gate), gate.kind is GateKind.WRITE
    if not terminal.interactive:
        line = terminal.ask(f"{question} [y/N]")
        return None if line is None else {"action": "approve" if answers.is_yes(line) else "reject"}
    may_step = is_write and bool(needing_attention(gate.claims, gate.findings))
    check, path_choice = "[c]heck each, " if may_step else "", "[p]ath, " if is_write else ""
    menu = f"[y]es, [n]o, {check}[r]evise, [e]dit, {path_choice}[l]ater"
    while (line := terminal.ask(f"{question} {menu}:")) is not None:
        word = answers.normalized(line)
        if answers.is_yes(line) or answers.is_no(line):
            return {"action": "approve" if answers.is_yes(line) else "reject"}
        if answers.is_later(line):
            break
        if word in ("c", "check") and may_step:
            return STEP_THROUGH
        if word in ("r", "revise"):
            return _ask_section(terminal, gate.content or "") if is_write else {"action": "revise"}
        if word in ("e", "edit") and (content := edit_in_editor(terminal, gate.content or "")):
            return {"action": "edit", "content": content}
        if word in ("p", "path") and is_write and (path := terminal.ask("New path, inside output/:")):
            return {"action": "edit", "path": path}
        if word not in ("", "e", "edit", "p", "path"):
            terminal.warn("That decided nothing. Type one of the letters in brackets.")
    return None


def ask_about_tool(terminal: Terminal) -> Fields | None:
    menu = "[y]es, [n]o, [l]ater" if terminal.interactive else "[y]es, [n]o"
    while (line := terminal.ask(f"{APPROVALS[GateKind.TOOL]} {menu}:")) is not None:
        if answers.is_yes(line) or answers.is_no(line) or not terminal.interactive:
            return {"action": "approve" if answers.is_yes(line) else "reject"}
        if answers.is_later(line):
            break
    return None


def ask_about_posts(terminal: Terminal, gate: Gate) -> Fields | None:
    """At a delivery gate or a retraction's. Through a pipe, anything but a yes leaves the gate open."""
    others = {"arrived": "[a]rrived already", "back": "[b]ack to the write gate"}
    offered = {action[0]: action for action in others if action in gate.actions}
    menu = ", ".join(["[y]es", "[n]o", *(others[action] for action in offered.values()), "[l]ater"])
    while (line := terminal.ask(f"{approval_question(gate)} {menu}:")) is not None:
        word = answers.normalized(line)
        if answers.is_yes(line):
            return {"action": "approve"}
        if answers.is_later(line) or not terminal.interactive:
            break
        if answers.is_no(line) or word in (*offered, *offered.values()):
            return {"action": "reject" if answers.is_no(line) else offered[word[0]]}
    return None


def _ask_section(terminal: Terminal, content: str) -> Fields | None:
    frame = Frame(content, has_sources=True)
    sections = frame.offered_sections
    if len(sections) < 2:
        return {"action": "revise"}
    for number, section in enumerate(sections, 1):
        terminal.print(f"  {number}. {section.heading}")
    while (line := terminal.ask("Which section? Its number, or Enter for the whole draft:")) is not None:
        name = answers.normalized(line)
        if not name or len(frame.sections_named(name)) == 1:
            return {"action": "revise", "section": name or None}
        terminal.warn(f"Give a number from 1 to {len(sections)}, or press Enter. What should change is asked next.")
    return None


def edit_in_editor(terminal: Terminal, content: str) -> str | None:
    import click

    try:
        edited = click.edit(content, extension=".md", require_save=False)
    except click.ClickException as error:
        raise Unavailable("no_editor", f"{error.message}; set EDITOR, or use `copydesk edit --file`.") from None
    except UnicodeDecodeError:
        raise Unavailable("no_editor", "The editor did not save UTF-8; use `copydesk edit --file`.") from None
    if edited is None or edited == content:
        terminal.note("The text is unchanged.")
        return None
    return edited
