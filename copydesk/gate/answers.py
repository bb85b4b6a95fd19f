"""What a decision comes to, in terms of the text that its gate showed. That is what the workflow is given."""

from collections.abc import Sequence
from itertools import pairwise

from sqlalchemy import Connection

from copydesk.common import limits
from copydesk.common.fence import Fence
from copydesk.common.text import excerpt
from copydesk.editorial.frame import Frame
from copydesk.editorial.markdown.sections import sections_of
from copydesk.editorial.sources.source import Source
from copydesk.errors import Invalid
from copydesk.gate.on_disk import current_bytes
from copydesk.models.payloads import Answer
from copydesk.models.place import Place
from copydesk.models.requests import Decision, Selection
from copydesk.models.views import Finding
from copydesk.record import blobs, gate_findings, gates, runs, sources, versions
from copydesk.record.gates import GateRow


def answer_for(db: Connection, fence: Fence, gate: GateRow, decision: Decision, added: Sequence[Source]) -> Answer:
    answer = Answer(gate_number=gate.number, action=decision.action, title=decision.title)
    answer.remember = bool(decision.remember)
    if decision.choice and gate.subject.titles:
        answer.title = gate.subject.titles[decision.choice - 1]
    if decision.path is not None:
        answer.path = fence.admit(decision.path)
        answer.replace = current_bytes(fence.locate(answer.path)) is not None
    if decision.content is not None:
        answer.sha256 = blobs.put(db, decision.content.encode())
    if decision.apply:
        answer.applied = list(dict.fromkeys(decision.apply))
        answer.sha256 = blobs.put(db, _with_replacements(db, gate, answer.applied).encode())
    if decision.version is not None:
        answer.version, answer.sha256 = decision.version, _text_of_version(db, gate.run, decision.version)
    if decision.sources:
        answer.added_sources = sources.set_aside(db, _new_sources(db, gate.run, added))
    if decision.section is not None:
        answer.section, answer.heading = _section(_frame(db, gate), str(decision.section))
    if decision.selection:
        answer.selection = _passage(_frame(db, gate).content, decision.selection)
    if decision.findings:
        answer.findings = list(dict.fromkeys(decision.findings))
        _check_within_reach(findings_named(db, gate, answer.findings), _part_to_revise(_frame(db, gate), answer))
    return answer


def findings_named(db: Connection, gate: GateRow, ids: Sequence[str]) -> list[Finding]:
    shown = {found.id: found for found in gate_findings.of(db, gate.run, gate.number, gate.subject).all}
    if unknown := [each for each in ids if each not in shown]:
        problem = f'This gate has no finding "{excerpt(unknown[0], 60)}"; read the run again for the ids that it has.'
        raise Invalid("unknown_finding", problem, finding=excerpt(unknown[0], 60))
    return [shown[each] for each in ids]


def read_ahead(db: Connection, run: str, decision: Decision) -> None:
    """Finding a long draft's sections takes seconds. They are cached, so `submit` does not hold the lock for it."""
    gate = gates.by_id(db, gates.owner(db, run, decision.gate), decision.gate)
    if gate and gate.subject.text:
        sections_of(blobs.get(db, gate.subject.text).decode())


def _frame(db: Connection, gate: GateRow) -> Frame:
    assert gate.subject.text is not None, "only a write gate takes these fields"
    return Frame(blobs.get(db, gate.subject.text).decode(), has_sources=bool(sources.names(db, gate.run)))


def _part_to_revise(frame: Frame, answer: Answer) -> Place | None:
    if answer.section is None:
        return answer.selection
    section = sections_of(frame.content)[answer.section]
    return Place(start=section.start, end=section.end)


def _check_within_reach(findings: Sequence[Finding], part: Place | None) -> None:
    for found in findings:
        if part and found.places and not any(part.overlaps(place) for place in found.places):
            problem = f'The finding "{found.id}" is outside the part that is to be revised; leave out one or the other.'
            raise Invalid("bad_selection", problem)


def _with_replacements(db: Connection, gate: GateRow, ids: Sequence[str]) -> str:
    replacements = set()
    for found in findings_named(db, gate, ids):
        if found.replacement is None or not found.places:
            problem = f'The finding "{found.id}" has no replacement; edit the text, or have the model mend it.'
            raise Invalid("no_replacement", problem, finding=found.id)
        replacements |= {(place.start, place.end, found.replacement) for place in found.places}
    in_order = sorted(replacements)
    if any(later_start < end for (_, end, _), (later_start, _, _) in pairwise(in_order)):
        raise Invalid("overlapping_findings", "Two of these findings replace the same words; apply one at a time.")
    frame, pieces, done = _frame(db, gate), [], 0
    for start, end, replacement in in_order:
        pieces += [frame.content[done:start], replacement]
        done = end
    return frame.with_list_following("".join(pieces) + frame.content[done:], sources.of(db, gate.run))


def _text_of_version(db: Connection, run: str, number: int) -> str:
    known = versions.of(db, run)
    if number > len(known):
        raise Invalid("unknown_version", f"There is no version {number}: this draft has {len(known)}.")
    return known[number - 1].sha256


def _new_sources(db: Connection, run: str, added: Sequence[Source]) -> list[Source]:
    if runs.get(db, run).kind != "article":
        raise Invalid("invalid_decision", "A file that a chat writes has no sources; submit it as a draft instead.")
    if not added:  # Only a client reads sources, and a raw signal has passed through none.
        raise Invalid("invalid_decision", "A signal cannot add a source; use the API or `copydesk edit --source`.")
    present = sources.of(db, run)
    texts = {source.text for source in present}
    new = [source for source in added if source.text not in texts]
    if not new:
        raise Invalid("known_source", "The run has this source already; give another.")
    if len(present) + len(new) > limits.SOURCES:
        raise Invalid("invalid_decision", f"A run takes {limits.SOURCES} sources; leave some out, or join them.")
    return new


def _passage(content: str, selection: Selection) -> Place:
    """Space at either end is left out, so that the revision cannot join two paragraphs."""
    chosen = content[selection.start : selection.end]
    if selection.end > len(content) or not chosen.strip():
        problem = f"The selection must hold some text, and lie within the draft's {len(content):,} characters."
        raise Invalid("bad_selection", problem)
    start = selection.start + len(chosen) - len(chosen.lstrip())
    return Place(start=start, end=start + len(chosen.strip()))


def _section(frame: Frame, name: str) -> tuple[int, str]:
    if len(found := frame.sections_named(name)) == 1:
        return sections_of(frame.content).index(found[0]), excerpt(found[0].heading, 200)
    main = frame.offered_sections[:30]
    listed = ", ".join(f'{number} "{excerpt(section.heading, 60)}"' for number, section in enumerate(main, 1))
    fix = f"give the heading or number of one of: {listed}" if main else "it has no headings, so revise it whole"
    problem = "more than one section" if found else "no section"
    raise Invalid("unknown_section", f'The draft has {problem} "{excerpt(name, 60)}"; {fix}.')
