"""How gates, runs and times look on a terminal."""

import json
import shlex
import sys
from datetime import UTC, datetime
from pathlib import PurePath

from rich.markdown import Markdown
from rich.rule import Rule
from rich.syntax import Syntax
from rich.text import Text

from cli.ui.claims import Review
from cli.ui.terminal import Terminal, visible
from copydesk.config import pid_files
from copydesk.desk import Desk
from copydesk.editorial import word_count
from copydesk.editorial.length.wanted import Length
from copydesk.models.views import AuditEntry, Erased, Gate, GateKind, Receipt, Run, Status, Usage, Wait

_CHANGES_SHOWN = 20
_UNSOURCED_SHOWN = 10


def local_time(moment: datetime) -> str:
    return moment.astimezone().strftime("%Y-%m-%d %H:%M:%S %Z")


def time_left(moment: datetime) -> str:
    seconds = (moment - datetime.now(UTC)).total_seconds()
    for unit, size in (("days", 86400), ("hours", 3600), ("min", 60)):
        if seconds >= 2 * size:
            return f"in {round(seconds / size)} {unit}"
    return f"in {seconds:.0f} s" if seconds > 0 else "now"


def plural(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def describe_length(length: Length) -> str:
    if length.low == length.target < length.high:
        return f"at least {length.target:,}"
    if length.low < length.target == length.high:
        return f"at most {length.target:,}"
    return f"{length.target:,}"


def describe_usage(usage: Usage) -> str:
    parts = [plural(usage.calls, "model call")]
    if usage.input_tokens is not None and usage.output_tokens is not None:
        parts.append(plural(usage.input_tokens + usage.output_tokens, "token"))
    if usage.cost is not None:
        parts.append(f"cost {usage.cost:.4f}")
    return ", ".join(parts)


def describe_wait(wait: Wait) -> str:
    return f"Waiting since {wait.since.astimezone():%H:%M:%S}. {wait.message} The run goes on by itself afterwards."


def show_gate(terminal: Terminal, gate: Gate, output: PurePath) -> None:
    terminal.print()
    if gate.kind is GateKind.TITLE:
        for number, title in enumerate(gate.titles or [], 1):
            terminal.print(f"  {number}. {title}", "bold")
        terminal.print()
    elif gate.error:
        terminal.print(f"Halted: {gate.error.message}", "red")
    elif gate.kind is GateKind.TOOL:
        _show_call(terminal, gate)
    elif gate.kind is GateKind.OUTLINE:
        show_raw(terminal, gate.content or "", "The outline")
        _show_changes(terminal, gate)
    else:
        _show_write(terminal, gate, output)
    show_findings(terminal, gate)
    terminal.print(f"Gate {gate.id} expires {time_left(gate.expires_at)}.", "dim")


def show_findings(terminal: Terminal, gate: Gate) -> None:
    Review.of(terminal, gate).show(with_ids=gate.kind is GateKind.WRITE, most_unsourced=_UNSOURCED_SHOWN)


def _show_call(terminal: Terminal, gate: Gate) -> None:
    terminal.print(f"Tool: {gate.tool} ({gate.risk})", "bold red" if gate.risk == "destructive" else "bold")
    show_raw(terminal, json.dumps(gate.arguments, ensure_ascii=False, indent=2), "The exact arguments")
    if gate.preview is not None:
        show_raw(terminal, gate.preview, "What it would affect")
    if gate.annotations:
        terminal.print(f"Its server says, unchecked: {json.dumps(gate.annotations, ensure_ascii=False)}", "dim")


def show_reply(terminal: Terminal, reply: str) -> None:
    if terminal.as_json:
        return
    if terminal.results.is_terminal:
        terminal.results.print("", Markdown(visible(reply), hyperlinks=False))
    else:
        sys.stdout.write(f"{visible(reply)}\n")


def _show_write(terminal: Terminal, gate: Gate, output: PurePath) -> None:
    content = gate.content or ""
    show_raw(terminal, content, "The text that the file is made from" if gate.source else "The exact text")
    _show_changes(terminal, gate)
    count, in_characters = word_count.counted(gate)
    length = plural(count, "character" if in_characters else "word")
    size = length if gate.source else f"{length}, {len(content.encode()):,} bytes"
    terminal.print(f"Path: {output / (gate.path or '')} ({size})", "bold")
    if gate.replaces:
        terminal.print(f"This REPLACES the file there ({gate.replaces.bytes:,} bytes). The record keeps it.", "yellow")


def _show_changes(terminal: Terminal, gate: Gate) -> None:
    if changes := gate.changes:
        since = "to the file that is there" if gate.changes_from == "file" else "since the last version"
        terminal.print(f"{plural(len(changes), 'change')} {since}:", "bold")
    for change in changes[:_CHANGES_SHOWN]:
        # Marked as well as coloured, for a pipe and for readers who cannot tell red from green.
        pieces = [
            (change.before.rpartition("\n")[2], "dim"),
            (f"[-{_clipped(change.removed)}-]" if change.removed else "", "red"),
            (f"{{+{_clipped(change.added)}+}}" if change.added else "", "green"),
            (change.after.partition("\n")[0], "dim"),
        ]
        line = Text.assemble("  ", *((visible(text).replace("\n", "↵"), style) for text, style in pieces))
        terminal.results.print(line, soft_wrap=True)
    if len(changes) > _CHANGES_SHOWN:
        terminal.print(f"  … and {len(changes) - _CHANGES_SHOWN:,} more, which --json lists.", "dim")


def _clipped(text: str) -> str:
    return text if len(text) <= 240 else f"{text[:160]} … {text[-60:]}"


def show_raw(terminal: Terminal, content: str, label: str) -> None:
    """Shows Markdown unrendered. Rendering would hide link targets and comments, which are approved too."""
    text = visible(content).removesuffix("\n")
    if not terminal.results.is_terminal:
        terminal.results.file.write(f"--- {label} ---\n{text}\n---\n")
        return
    coloured = Syntax("", "markdown", theme="ansi_dark").highlight(text)
    coloured.remove_suffix("\n")
    terminal.results.print(Rule(Text(label), style="dim"), Text.assemble(coloured), Rule(style="dim"))


def show_end(terminal: Terminal, run: Run, output: PurePath) -> None:
    if run.kind == "chat":
        terminal.print(f"The chat is {run.status}.")
    elif run.reply is not None:
        if not terminal.as_json:
            sys.stdout.write(visible(run.reply))
        for finding in run.findings or []:
            terminal.warn(f"Finding ({finding.check}): {finding.message}")
    elif run.status is Status.DONE and run.file:
        terminal.print(f"Wrote {output / run.file.path} ({describe_usage(run.usage)}).", "bold green")
    else:
        kept = f" Its draft is kept: `copydesk reopen {run.id}`" if run.draft else ""
        if later := run.went_on_as:
            kept = f" It was reopened as {later.run}, which is {later.status}."
        terminal.print(f"The run is {run.status}, and nothing was written.{kept}")


def ways_to_answer(run: Run, gate: Gate) -> list[str]:
    target = f"{run.id} --gate {gate.id}"
    if gate.kind is GateKind.TITLE:
        return [f"copydesk pick {target} --choice 1", f"copydesk revise {target} NOTE", f"copydesk reject {target}"]
    if gate.error:
        raised = f" --budget-{gate.error.params['measure']} N" if gate.error.code == "budget" else ""
        return [f"copydesk approve {target}{raised}", *(f"copydesk {action} {target}" for action in gate.actions[1:])]
    return [f"copydesk {action} {target}{' NOTE' if action == 'revise' else ''}" for action in gate.actions]


def temporal_command(run: Run, gate: Gate, approver: str, local_desk: Desk | None) -> str:
    """The command that answers the gate through Temporal's own CLI. A remote desk's Temporal address is not known."""
    from worker.embedded import programs

    answer = {"action": "pick", "choice": 1} if gate.kind is GateKind.TITLE else {"action": "approve"}
    decision = {"gate": gate.id, **answer, "approver": approver, "reason": "Decided with the temporal CLI"}
    words = ["temporal", "workflow", "signal", "-w", run.id, "--name", "decide"]
    if local_desk:
        found = programs.find("temporal")
        if found and not programs.on_path("temporal"):
            words[0] = found
        part = pid_files.first(local_desk, *pid_files.OWN_PARTS)
        if part and part.temporal:
            words += ["--address", part.temporal]
        if part and part.namespace not in (None, "default"):
            words += ["--namespace", str(part.namespace)]
    return shlex.join([*words, "--input", json.dumps(decision, ensure_ascii=False)])


def describe_approval(entry: AuditEntry) -> str:
    why = f'Reason: "{entry.reason}"' if entry.reason else "No reason was given."
    return f"Approved by {entry.approver} ({entry.identity}, {entry.channel}) at {local_time(entry.at)}. {why}"


def show_findings_at_the_yes(terminal: Terminal, receipt: Receipt) -> None:
    if receipt.open_findings or receipt.dismissed_findings:
        still_open = plural(len(receipt.open_findings), "finding")
        terminal.print(f"At the approval: {still_open} open, {len(receipt.dismissed_findings):,} dismissed.")
    Review(terminal, [], receipt.claim_counts, [*receipt.open_findings, *receipt.dismissed_findings]).show(
        with_ids=False
    )


def show_erased(terminal: Terminal, heading: str, erased: Erased) -> None:
    terminal.print(f"{heading} {plural(len(erased.runs), 'run')}: {', '.join(erased.runs)}", "bold")
    terminal.print("These stay:")
    for line in erased.remains:
        terminal.print(f"  {line}")
    if erased.shared_with:
        others = ", ".join(erased.shared_with)
        terminal.warn(f"Other runs hold some of the same texts, which stay until they are erased too: {others}")
