"""How gates, runs and times look on a terminal."""

import json
import shlex
import sys
from datetime import UTC, datetime

from rich.markdown import Markdown
from rich.rule import Rule
from rich.syntax import Syntax
from rich.text import Text

from cli.session import Session
from cli.terminal import Terminal, visible
from copydesk.common.text import one_line
from copydesk.config import pid_files
from copydesk.editorial import word_count
from copydesk.editorial.length.wanted import Length
from copydesk.models.views import AuditEntry, Gate, GateKind, Run, Status, Usage, Wait

_CHANGES_SHOWN = 20


def local_time(moment: datetime) -> str:
    return moment.astimezone().strftime("%Y-%m-%d %H:%M:%S %Z")


def time_left(moment: datetime) -> str:
    seconds = (moment - datetime.now(UTC)).total_seconds()
    for unit, size in (("days", 86400), ("hours", 3600), ("min", 60)):
        if seconds >= 2 * size:
            return f"in {round(seconds / size)} {unit}"
    return f"in {seconds:.0f} s" if seconds > 0 else "now"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def length_asked(length: Length) -> str:
    if length.low == length.target < length.high:
        return f"at least {length.target:,}"
    return f"at most {length.target:,}" if length.low < length.target == length.high else f"{length.target:,}"


def spent(usage: Usage) -> str:
    parts = [counted(usage.calls, "model call")]
    if usage.input_tokens is not None and usage.output_tokens is not None:
        parts.append(counted(usage.input_tokens + usage.output_tokens, "token"))
    if usage.cost is not None:
        parts.append(f"cost {usage.cost:.4f}")
    return ", ".join(parts)


def waiting(wait: Wait) -> str:
    return f"Waiting since {wait.since.astimezone():%H:%M:%S}. {wait.message} The run goes on by itself afterwards."


def file_place(session: Session, path: str) -> str:
    return f"output/{path}" if session.remote_url else str(session.desk.output.root / path)


def show_gate(session: Session, gate: Gate) -> None:
    terminal = session.terminal
    terminal.tell()
    if gate.kind is GateKind.TITLE:
        for number, title in enumerate(gate.titles or [], 1):
            terminal.tell(f"  {number}. {title}", "bold")
        terminal.tell()
    elif gate.error:
        terminal.tell(f"Halted: {gate.error.message}", "red")
    elif gate.kind is GateKind.TOOL:
        _show_call(terminal, gate)
    elif gate.kind is GateKind.OUTLINE:
        show_source(terminal, gate.content or "", "The outline")
        _show_changes(terminal, gate)
    else:
        _show_write(session, gate)
    show_findings(terminal, gate)
    terminal.tell(f"Gate {gate.id} expires {time_left(gate.expires_at)}.", "dim")


def show_findings(terminal: Terminal, gate: Gate) -> None:
    for finding in gate.findings:
        terminal.tell(f"Finding ({finding.check}): {finding.message}", "yellow")
        if finding.quote and finding.quote not in finding.message:
            terminal.tell(f"  > {one_line(finding.quote)}", "dim")


def _show_call(terminal: Terminal, gate: Gate) -> None:
    terminal.tell(f"Tool: {gate.tool} ({gate.risk})", "bold red" if gate.risk == "destructive" else "bold")
    show_source(terminal, json.dumps(gate.arguments, ensure_ascii=False, indent=2), "The exact arguments")
    if gate.preview is not None:
        show_source(terminal, gate.preview, "What it would affect")
    if gate.annotations:
        terminal.tell(f"Its server says, unchecked: {json.dumps(gate.annotations, ensure_ascii=False)}", "dim")


def show_reply(terminal: Terminal, reply: str) -> None:
    if terminal.as_json:
        return
    if terminal.results.is_terminal:
        terminal.results.print("", Markdown(visible(reply), hyperlinks=False))
    else:
        sys.stdout.write(f"{visible(reply)}\n")


def _show_write(session: Session, gate: Gate) -> None:
    terminal, content = session.terminal, gate.content or ""
    show_source(terminal, content, "The text that the file is made from" if gate.source else "The exact text")
    _show_changes(terminal, gate)
    count, in_characters = word_count.counted(gate)
    length = counted(count, "character" if in_characters else "word")
    size = length if gate.source else f"{length}, {len(content.encode()):,} bytes"
    terminal.tell(f"Path: {file_place(session, gate.path or '')} ({size})", "bold")
    if gate.replaces:
        terminal.tell(f"This REPLACES the file there ({gate.replaces.bytes:,} bytes). The record keeps it.", "yellow")


def _show_changes(terminal: Terminal, gate: Gate) -> None:
    if changes := gate.changes:
        since = "to the file that is there" if gate.changes_from == "file" else "since the last version"
        terminal.tell(f"{counted(len(changes), 'change')} {since}:", "bold")
    for change in changes[:_CHANGES_SHOWN]:
        # Marked as well as coloured, for a pipe and for readers who cannot tell red from green.
        pieces = [
            (change.before.rpartition("\n")[2], "dim"),
            (change.removed and f"[-{_clipped(change.removed)}-]", "red"),
            (change.added and f"{{+{_clipped(change.added)}+}}", "green"),
            (change.after.partition("\n")[0], "dim"),
        ]
        line = Text.assemble("  ", *((visible(text).replace("\n", "↵"), style) for text, style in pieces))
        terminal.results.print(line, soft_wrap=True)
    if len(changes) > _CHANGES_SHOWN:
        terminal.tell(f"  … and {len(changes) - _CHANGES_SHOWN:,} more, which --json lists.", "dim")


def _clipped(text: str) -> str:
    return text if len(text) <= 240 else f"{text[:160]} … {text[-60:]}"


def show_source(terminal: Terminal, content: str, label: str) -> None:
    """Not rendered: rendering would hide link targets and comments, and they are part of what is approved."""
    text = visible(content).removesuffix("\n")
    if not terminal.results.is_terminal:
        terminal.results.file.write(f"--- {label} ---\n{text}\n---\n")
        return
    coloured = Syntax("", "markdown", theme="ansi_dark").highlight(text)
    coloured.remove_suffix("\n")
    terminal.results.print(Rule(Text(label), style="dim"), Text.assemble(coloured), Rule(style="dim"))


def show_end(session: Session, run: Run) -> None:
    terminal = session.terminal
    if run.kind == "chat":
        terminal.tell(f"The chat is {run.status}.")
    elif run.reply is not None:
        if not terminal.as_json:
            sys.stdout.write(visible(run.reply))
        for finding in run.findings or []:
            terminal.warn(f"Finding ({finding.check}): {finding.message}")
    elif run.status is Status.DONE and run.file:
        terminal.tell(f"Wrote {file_place(session, run.file.path)} ({spent(run.usage)}).", "bold green")
    else:
        kept = f" Its draft is kept: `copydesk reopen {run.id}`" if run.draft else ""
        if later := run.went_on_as:
            kept = f" It was reopened as {later.run}, which is {later.status}."
        terminal.tell(f"The run is {run.status}, and nothing was written.{kept}")


def ways_to_answer(run: Run, gate: Gate) -> list[str]:
    target = f"{run.id} --gate {gate.id}"
    if gate.kind is GateKind.TITLE:
        return [f"copydesk pick {target} --choice 1", f"copydesk revise {target} NOTE", f"copydesk reject {target}"]
    if gate.error:
        raised = f" --budget-{gate.error.params['measure']} N" if gate.error.code == "budget" else ""
        return [f"copydesk approve {target}{raised}", *(f"copydesk {action} {target}" for action in gate.actions[1:])]
    return [f"copydesk {action} {target}{' NOTE' if action == 'revise' else ''}" for action in gate.actions]


def temporal_command(session: Session, run: Run, gate: Gate) -> str:
    """The same decision through Temporal's own CLI."""
    from worker.embedded import programs

    answer = {"action": "pick", "choice": 1} if gate.kind is GateKind.TITLE else {"action": "approve"}
    decision = {"gate": gate.id, **answer, "approver": session.name, "reason": "Decided with the temporal CLI"}
    words = ["temporal", "workflow", "signal", "-w", run.id, "--name", "decide"]
    if not session.remote_url:
        found = programs.find("temporal")
        words[0] = "temporal" if found is None or programs.on_path("temporal") else found
        part = pid_files.first(session.desk, *pid_files.OWN_PARTS)
        if part and part.temporal:
            words += ["--address", part.temporal]
        if part and part.namespace not in (None, "default"):
            words += ["--namespace", str(part.namespace)]
    return shlex.join([*words, "--input", json.dumps(decision, ensure_ascii=False)])


def approval(entry: AuditEntry) -> str:
    why = f'Reason: "{entry.reason}"' if entry.reason else "No reason was given."
    return f"Approved by {entry.approver} ({entry.identity}, {entry.channel}) at {local_time(entry.at)}. {why}"
