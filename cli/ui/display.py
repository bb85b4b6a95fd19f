"""How gates, runs and times look on a terminal."""

import json
import shlex
import sys
from datetime import UTC, datetime
from pathlib import PurePath
from typing import TYPE_CHECKING

from rich.rule import Rule
from rich.text import Text

from cli.ui.changes import show_changes
from cli.ui.claims import Review
from cli.ui.publishing import local_time, show_deliveries, show_package
from cli.ui.terminal import Terminal, visible
from copydesk.config import pid_files
from copydesk.desk import Desk
from copydesk.editorial import word_count
from copydesk.models.views import AuditEntry, Erased, Gate, GateKind, Receipt, Run, Status, Usage, Wait

if TYPE_CHECKING:
    from copydesk.editorial.length.wanted import Length

_SINCE = {
    "file": "to the file that is there",
    "last_round": "since the last version",
    "published": "to what is published",
}
_UNSOURCED_SHOWN = 10


def time_left(moment: datetime) -> str:
    seconds = (moment - datetime.now(UTC)).total_seconds()
    for unit, size in (("days", 86400), ("hours", 3600), ("min", 60)):
        if seconds >= 2 * size:
            return f"in {round(seconds / size)} {unit}"
    return f"in {seconds:.0f} s" if seconds > 0 else "now"


def plural(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def describe_length(length: "Length") -> str:
    if length.low == length.target < length.high:
        return f"at least {length.target:,}"
    if length.low < length.target == length.high:
        return f"at most {length.target:,}"
    return f"{length.target:,}"


def describe_usage(usage: Usage) -> str:
    parts = [plural(usage.calls, "model call")]
    if usage.input_tokens is not None and usage.output_tokens is not None:
        parts.append(plural(usage.input_tokens + usage.output_tokens, "token"))
    if usage.cached_tokens:
        parts.append(f"{usage.cached_tokens:,} of them cached")
    if usage.cost is not None:
        parts.append(f"cost {usage.cost:.4f}" + (f", after {usage.saved:.4f} saved" if usage.saved else ""))
    return ", ".join(parts)


def describe_wait(wait: Wait) -> str:
    return f"Waiting since {wait.since.astimezone():%H:%M:%S}. {wait.message} The run goes on by itself afterwards."


def show_gate(terminal: Terminal, gate: Gate, output: PurePath) -> None:
    terminal.print()
    if gate.kind is GateKind.TITLE:
        for number, title in enumerate(gate.titles or [], 1):
            terminal.print(f"  {number}. {title}", "bold")
        terminal.print()
    elif gate.kind in (GateKind.DELIVERY, GateKind.RETRACT):
        terminal.print(gate.error.message if gate.error else "A retraction. The file in output/ stays.", "yellow")
        show_package(terminal, gate, with_meta=False)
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
        terminal.markdown(reply)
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
    # A plain Markdown file that goes nowhere holds none of it.
    show_package(terminal, gate, with_meta=bool(gate.source or gate.destinations or gate.pictures))


def _show_changes(terminal: Terminal, gate: Gate) -> None:
    if gate.changes:
        terminal.print(f"{plural(len(gate.changes), 'change')} {_SINCE[gate.changes_from]}:", "bold")
    show_changes(terminal, gate.changes)


def show_raw(terminal: Terminal, content: str, label: str) -> None:
    """Shows Markdown unrendered. Rendering would hide link targets and comments, which are approved too."""
    text = visible(content).removesuffix("\n")
    if not terminal.results.is_terminal:
        terminal.results.file.write(f"--- {label} ---\n{text}\n---\n")
        return
    from rich.syntax import Syntax  # Slow to import.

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
    elif run.file:
        _show_written(terminal, run, output / run.file.path)
    elif run.purpose == "retraction":
        terminal.print(f"The retraction is {run.status}.", "bold")
        show_deliveries(terminal, run.deliveries)
    else:
        kept = f" Its draft is kept: `copydesk reopen {run.id}`" if run.draft else ""
        if later := run.went_on_as:
            kept = f" It was reopened as {later.run}, which is {later.status}."
        terminal.print(f"The run is {run.status}, and nothing was written.{kept}")


def _show_written(terminal: Terminal, run: Run, path: PurePath) -> None:
    terminal.print(f"Wrote {path} ({describe_usage(run.usage)}).", "bold green")
    show_deliveries(terminal, run.deliveries)
    if run.status is Status.SCHEDULED and run.publish_at:
        terminal.print(f"Scheduled for {local_time(run.publish_at)}, if the desk is running then.", "bold")
        terminal.print(f"`copydesk reschedule {run.id} TIME` moves it, and `copydesk cancel {run.id}` withdraws it.")
    elif run.status is not Status.DONE:
        terminal.print(f"The run is {run.status}. Its draft is kept: `copydesk reopen {run.id}`")


def ways_to_answer(run: Run, gate: Gate) -> list[str]:
    target = f"{run.id} --gate {gate.id}"
    if gate.kind is GateKind.TITLE:
        return [f"copydesk pick {target} --choice 1", f"copydesk revise {target} NOTE", f"copydesk reject {target}"]
    if gate.error:
        raised = f" --budget-{gate.error.params['measure']} N" if gate.error.code == "budget" else ""
        return [f"copydesk approve {target}{raised}", *(f"copydesk {action} {target}" for action in gate.actions[1:])]
    return [f"copydesk {action} {target}{' NOTE' if action == 'revise' else ''}" for action in gate.actions]


def temporal_command(run: Run, gate: Gate, approver: str, local_desk: Desk | None) -> str | None:
    """The command that answers the gate through Temporal's own CLI. None while this desk's own Temporal is down.

    A remote desk's Temporal address is not known.
    """
    from worker.embedded import programs

    answer = {"action": "pick", "choice": 1} if gate.kind is GateKind.TITLE else {"action": "approve"}
    decision = {"gate": gate.id, **answer, "approver": approver, "reason": "Decided with the temporal CLI"}
    words = ["temporal", "workflow", "signal", "-w", run.id, "--name", "decide"]
    if local_desk:
        found = programs.find("temporal")
        if found and not programs.on_path("temporal"):
            words[0] = found
        part = pid_files.first(local_desk, *pid_files.OWN_PARTS)
        variables = local_desk.variables()
        if not (part or any(name.startswith("TEMPORAL_") for name in variables)):
            return None
        if address := (part and part.temporal) or variables.get("TEMPORAL_ADDRESS"):
            words += ["--address", address]
        if (namespace := (part and part.namespace) or variables.get("TEMPORAL_NAMESPACE", "default")) != "default":
            words += ["--namespace", namespace]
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
