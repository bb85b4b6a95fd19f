"""Claims and findings on a terminal: what needs attention, worst first, each with its passage."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Self

from rich.text import Text

from cli.ui.terminal import Terminal, visible
from copydesk.claims.attention import Item, needing_attention
from copydesk.common.text import one_line
from copydesk.models.claims import Claim, ClaimCounts, Evidence
from copydesk.models.place import Place
from copydesk.models.views import Finding, Gate

_READERS = {"code": "", "local": ", says the local judge", "model": ", says the facts reviewer"}
_VERDICTS = {
    "supported": ("Matches", "green"),
    "contradicted": ("Conflicts", "bold red"),
    "differs": ("May differ", "yellow"),
    "unsupported": ("No source", "yellow"),
    "unchecked": ("Not checked", "dim"),
}


def describe_counts(counts: ClaimCounts) -> str:
    parts = [f"{counts.supported:,} matching", f"{counts.contradicted:,} in conflict"]
    parts.append(f"{counts.unsupported:,} with no source")
    if counts.unchecked:
        parts.append(f"{counts.unchecked:,} not checked")
    waiting = f" The local judge has {counts.awaiting_judge:,} still to read." if counts.awaiting_judge else ""
    return f"Claims: {', '.join(parts)}. A match is no proof that a claim is true.{waiting}"


@dataclass(frozen=True)
class Review:
    terminal: Terminal
    claims: Sequence[Claim]
    counts: ClaimCounts | None
    findings: Sequence[Finding]

    @classmethod
    def of(cls, terminal: Terminal, gate: Gate) -> Self:
        return cls(terminal, gate.claims, gate.claim_counts, gate.findings)

    @property
    def needs_attention(self) -> list[Item]:
        return needing_attention(self.claims, self.findings)

    def show(self, *, every_claim: bool = False, with_ids: bool = True, most_unsourced: int | None = None) -> None:
        items = self.needs_attention
        with_findings = [item for item in items if item.findings]
        unsourced = [item for item in items if not item.findings]
        for item in [*with_findings, *unsourced[:most_unsourced]]:
            self.show_item(item, with_ids=with_ids)
        if most_unsourced is not None and (more := len(unsourced) - most_unsourced) > 0:
            self.terminal.print(f"… and {more:,} more with no source, which `copydesk claims` shows.", "dim")
        if every_claim:
            shown = {item.claim.start for item in items if item.claim}
            for claim in self.claims:
                if claim.verdict != "no_claim" and claim.start not in shown:
                    self.show_item(Item(claim, []), with_ids=with_ids)
        for found in self.findings:
            if found.dismissed:
                why = one_line(found.dismissed.reason)
                self.terminal.print(f'Dismissed by {found.dismissed.by} ("{why}"): {found.message}', "dim")
        if self.counts:
            self.terminal.print(describe_counts(self.counts), "bold")

    def show_item(self, item: Item, *, with_ids: bool = True) -> None:
        if claim := item.claim:
            from copydesk.claims.shared_words import passages_needed  # Slow to import.

            verdict, style = _VERDICTS[claim.shown_as]
            self._print((f"{verdict}{_READERS[claim.by]}: ", style), _marked(claim.text, claim, claim.differences))
            for passage in passages_needed(claim):
                if passage.header:
                    self.terminal.print(f"  Its table's header: {one_line(passage.header)}", "dim")
                quoted = _marked(passage.quote, passage, passage.marks)
                self._print((f"  {_origin_of(passage, claim)}: ", "dim"), quoted)
        indent = "  " if claim else ""
        for found in item.findings:
            self.terminal.print(f"{indent}Finding ({found.check}): {found.message}", "yellow")
            if not claim and found.quote and found.quote not in found.message:
                self.terminal.print(f"  > {one_line(found.quote)}", "dim")
            details = [f'replacement "{one_line(found.replacement)}"'] if found.replacement is not None else []
            if with_ids and found.id:
                details.insert(0, f"id {found.id}")
            if details:
                self.terminal.print(f"{indent}  {', '.join(details)}", "dim")

    def _print(self, label: tuple[str, str], text: Text) -> None:
        self.terminal.results.print(Text.assemble((visible(label[0]), label[1]), text), soft_wrap=True)


def _origin_of(passage: Evidence, claim: Claim) -> str:
    nearest = "Nearest, in " if claim.verdict == "unsupported" and not passage.marks else ""
    page = f", page {passage.page}" if passage.page else ""
    return f"{nearest}[{passage.source}] {one_line(passage.name)}{page}"


def _marked(text: str, whole: Place, marks: Iterable[Place]) -> Text:
    """The marks have signs as well as colour, for a pipe and for readers who cannot tell colours apart."""
    shown, done = Text(), 0
    for mark in sorted(marks, key=lambda mark: mark.start):
        start, end = mark.start - whole.start, mark.end - whole.start
        if done <= start < end <= len(text):
            shown.append(_flat(text[done:start]))
            shown.append(f"»{_flat(text[start:end])}«", "bold underline")
            done = end
    return shown.append(_flat(text[done:]))


def _flat(text: str) -> str:
    return visible(text).replace("\n", " ")
