"""Errors and halts in an editor's words and language. The original message names settings and flags, for engineers."""

from collections import defaultdict
from collections.abc import Callable
from typing import Any, NamedTuple

from api.web.labels import FIELDS, MEASURES
from copydesk.common.text import N_
from copydesk.errors import DeskError
from copydesk.models import findings
from copydesk.models.halts import CAUSES, FAILED, SETUP
from copydesk.models.views import Finding, Halt

# These say all that a reader needs.
_COMPLETE = {
    "unauthenticated": N_("That token belongs to no user of this desk. Copy it again, or ask an admin for a new one."),
    "forged_form": N_("This form is out of date, or came from another site. Load the page again."),
    "forbidden": N_("Your role does not allow this. Ask an editor or an admin."),
    "four_eyes": N_("You asked for this, so someone else must approve it."),
    "reason_required": N_("Give a reason. For a revision, say what should change."),
    "approver_required": N_("Give your name."),
    "requester_required": N_("Give your name."),
    "no_action": N_("Choose what to do first."),
    "no_budget": N_("Give a budget of more than {limit}, or the run will halt again."),
    "private_chat": N_("This chat is someone else’s. Only they and an admin may read it."),
    "chat_busy": N_("The last message has no reply yet. Wait for it, or answer what waits."),
    "no_turn": N_("The reply had already come, so there was nothing to stop."),
    "invalid_field.empty": N_('"{field}" is empty.'),
    "invalid_field.long": N_('"{field}" is too long. Shorten it.'),
    "invalid_field.low": N_('"{field}" must be at least {limit}.'),
    "invalid_field.not_above": N_('"{field}" must be more than {limit}.'),
    "invalid_field.high": N_('"{field}" may be at most {limit}.'),
    "invalid_field.many": N_('"{field}" takes at most {limit}. Leave some out.'),
    "invalid_field.whole": N_('"{field}" must be a whole number.'),
    "invalid_field.number": N_('"{field}" must be a number.'),
    "no_title": N_("Choose a title, or write your own."),
    "nothing_edited": N_("Nothing was changed, so there is nothing to save."),
    "unsaved_edit": N_("You changed the text or its details. Save that as an edit first, or discard it."),
    "nothing_ticked": N_("Tick a finding first."),
    "no_dismissal_reason": N_("Say why the finding needs no change. The audit keeps your reason."),
    "unknown_finding": N_("That finding is no longer there. Look at the findings as they are now."),
    "no_replacement": N_("There is no replacement to take. Edit the text, or have the model mend it."),
    "overlapping_findings": N_("Two of these would replace the same words. Take them one at a time."),
    "known_source": N_("The run has this source already."),
    "unknown_version": N_("This run has no such version."),
    "bad_selection": N_("That passage cannot be revised by itself. Select another, or revise the whole article."),
    "no_open_gate": N_("The run no longer waits for a decision, so this did not count."),
    "no_source": N_("Choose a file, give an address or paste some text."),
    "no_own_draft": N_("Paste your draft, or choose its file."),
    "two_drafts": N_("There is both a pasted draft and a file. Keep one of them."),
    "already_decided": N_("Someone else decided first, so yours did not count."),
    "already_decided.by_you": N_("You had already decided this, so your second decision did not count."),
    "expired": N_("The gate had expired, so your decision did not count."),
    "stale_gate": N_("The run has moved on, so your decision did not count."),
    "run_closed": N_("The run had already ended, so this did not count."),
    "run_open": N_("The run is still open. Only one that has ended can be reopened."),
    "no_draft": N_("The run ended before it had a draft. Start a new one from its brief."),
    "already_reopened": N_("This draft was already reopened. Go on from the latest run of its story."),
    "erased": N_("The texts of this run were erased. Its history says by whom."),
    "erasing_open_run": N_("Run {run} is still open. Finish or cancel it, and then erase."),
    "not_confirmed": N_("Tick the box to confirm."),
    "key_reused": N_("This form was already sent with other content. Load the page again."),
    "too_many_wrong_tokens": N_("That token belongs to no user, and many wrong ones are arriving. Check it, and wait."),
    "run_not_found": N_("There is no such run on this desk. Look for it under All runs."),
    "call_not_found": N_("This run has no such model call."),
    "no_receipt": N_("Nothing has been approved and written yet, so there is no file."),
    "nothing_replaced": N_("This draft replaces no file."),
    "bad_cursor": N_("This address is not valid. Go back to the inbox."),
    "bad_address": N_("This address is not valid. Go back to the inbox."),
    "no_worker": N_("The decision is stored, and counts as soon as a worker is running."),
    "signed_out": N_("You are signed out. Sign in again."),
    "budget.run": N_("This run has used {spent} of its budget of {limit} ({measure}). Raise it, and try again."),
    "budget.user_day": N_(
        "Whoever asked has used {spent} of a daily budget of {limit} ({measure}). "
        "Try again after 00:00 UTC, or have an admin raise it."
    ),
    "budget.desk_day": N_(
        "The desk has used {spent} of its daily budget of {limit} ({measure}). "
        "Try again after 00:00 UTC, or have an admin raise it."
    ),
    "too_many_decisions": N_("Too many decisions on this run wait for a worker. Have one started."),
    "missing_source": N_('"{source}" is no longer among the sources. Upload it instead.'),
    "bad_source.kind": N_('"{source}" is not Markdown, text, HTML, PDF, docx, xlsx or pptx. Save it as one of those.'),
    "bad_source.size": N_('"{source}" is over 64 MiB. Take out the part that matters.'),
    "bad_source.broken": N_('"{source}" cannot be read. Open it, and save it again.'),
    "bad_source.scan": N_('"{source}" has next to no text, so it is probably a scan. Run OCR on it first.'),
    "bad_source.password": N_('"{source}" needs a password. Save a copy without one.'),
    "bad_source.garbled": N_('The text of "{source}" is garbled. Save it again as UTF-8 or, if it is a PDF, run OCR.'),
    "bad_source.scripted": N_('"{source}" shows its text only by running a script. Print it to a PDF, or paste it.'),
    "bad_source.demanding": N_('"{source}" is too large to read. Take out the part that matters.'),
    "bad_source.empty": N_('"{source}" has no text in it.'),
    "no_rule": N_("Give either the words that are not to be written, or a note."),
    "rule_not_found": N_("There is no such rule. Load the page again."),
    "rule_conflict": N_("This rule asks for words that the house style or another rule objects to."),
    "too_many_rules": N_("The desk has too many rules. Decline some first."),
    "no_picture": N_("Choose a picture first."),
    "no_picture.upload": N_("To take another’s place, a picture must be uploaded."),
    "picture_name_taken": N_('The article has a picture called "{picture}". Put this in its place, or rename it.'),
    "bad_picture.kind": N_('"{picture}" is not a JPEG, PNG, GIF or WebP picture. Save it as one of those.'),
    "bad_picture.size": N_('"{picture}" is over 20 MiB or 64 megapixels. Save a smaller copy.'),
    "bad_picture.broken": N_('"{picture}" cannot be read. Open it, and save it again.'),
    "bad_picture.missing": N_('"{picture}" is no longer among the sources. Upload it instead.'),
    "bad_picture.name": N_('"{picture}" cannot be used as a file name. Rename it.'),
    "bad_time.clocks": N_("The clocks change then, so that time comes twice or not at all. Choose another."),
    "unknown_destination": N_('This desk has no destination "{destination}". Choose another.'),
    "not_scheduled": N_("It is no longer scheduled, so it cannot be moved."),
    "piece_open": N_("Another run of this piece is still open. Finish or cancel that first."),
    "not_approved_yet": N_("Only an article that was approved can be corrected, retracted or adapted."),
    "nothing_published": N_("It has no post at any destination, so there is nothing to retract."),
    "no_such_content": N_("This address is not valid. Go back to the inbox."),
}
_TEMPORAL = N_("The desk cannot reach Temporal, which carries its runs. Pass this on to whoever runs it.")
_SEE_DETAILS = N_("see the technical details")
# These are shown with the original message under them.
_SUMMARIES = {
    **CAUSES,
    "invalid_field": N_('"{field}" is not valid.'),
    "bad_source": N_('"{source}" cannot be used as a source.'),
    "bad_draft": N_("That file cannot be used as a draft. Save it as Markdown or Word, or paste its text."),
    "bad_source.fetch": N_("{source} could not be fetched. Check the address, or paste the page’s text."),
    "bad_source.closed": SETUP,
    "bad_time": N_("That time cannot be read. Give a day and a time."),
    "not_delivered.down": N_("It is approved and written, but {destination} does not answer. Try again later."),
    **dict.fromkeys(
        ("not_delivered.login", "not_delivered.secret"),
        N_("{destination} does not let the desk in. Have its password mended, and try again."),
    ),
    "not_delivered.role": N_("The desk’s account at {destination} may not do this. Have that mended, and try again."),
    "not_delivered.slug": N_("Another post at {destination} has this slug. Go back, and choose another."),
    "not_delivered.too_large": N_("A picture is too large for {destination}. Go back, and add a smaller copy."),
    "not_delivered.cover": N_("{destination} takes no draft without a cover. Go back, and add one."),
    "erasure_unfinished": N_("The texts can no longer be read, but some of their bytes remain. Erase the run again."),
    "temporal_unavailable.refused": N_("Temporal refuses this desk’s request. Pass this on to whoever runs it."),
    "too_large": N_("That is too much to send at once. Send less."),
    "path_refused": N_("That file name cannot be used. Choose one inside the output folder."),
    "unknown_section": N_("That section cannot be told from the others. Revise the whole article."),
    "unknown_profile": N_("This desk has no such platform. Choose another."),
    "mcp_unavailable": N_("A tool's server cannot be reached. Pass this on to whoever runs the desk."),
    "stopping": N_("The desk stopped before it could answer. Load the page again when it is back."),
    "record_unavailable": N_("The desk cannot use its database. Pass this on to whoever runs it."),
    **dict.fromkeys(("invalid_request", "invalid_decision", "invalid_action"), N_("The form is not valid.")),
    "temporal_unavailable": _TEMPORAL,
    "workflow_missing": N_("This run is stuck. What you sent is kept, and is judged once the run is recovered."),
}


class Explanation(NamedTuple):
    summary: str
    detail: str | None


def explained(problem: DeskError | Halt | str, translate: Callable[[str], str]) -> Explanation:
    """Of an error, a halt, or a code alone."""
    if isinstance(problem, str):
        problem = DeskError(problem, "")
    code = _most_exact(problem.code, problem.params)
    summary = translate(_COMPLETE.get(code) or _SUMMARIES.get(code, FAILED))
    original = problem.message if isinstance(problem, Halt) else problem.detail
    return Explanation(summary.format_map(_worded(problem.params, translate)), None if code in _COMPLETE else original)


def _most_exact(code: str, params: dict[str, Any]) -> str:
    exact = f"{code}.{params.get('why') or params.get('scope')}"
    return exact if exact in _COMPLETE or exact in _SUMMARIES else code


def _worded(params: dict[str, Any], translate: Callable[[str], str]) -> dict[str, Any]:
    """A halt that an earlier release stored may lack a parameter."""
    worded = defaultdict(lambda: "…", params)
    for name, value in params.items():
        if isinstance(value, int | float):
            worded[name] = amount(value)
        elif name in ("field", "measure"):
            worded[name] = translate((FIELDS | MEASURES).get(value, "…"))
    return worded


def finding_explained(found: Finding, translate: Callable[[str], str], in_english: bool) -> Explanation:
    """Some findings quote an error, which exists only in English."""
    quoted = next((name for name in ("detail", "why") if name in found.params), None)
    is_a_reviewers_reason = (found.code or "").startswith("claim.model.")
    if in_english or quoted is None or is_a_reviewers_reason:
        return Explanation(findings.said(found, translate), None)
    without = found.model_copy(update={"params": found.params | {quoted: translate(_SEE_DETAILS)}})
    return Explanation(findings.said(without, translate), str(found.params[quoted]))


def amount(number: float) -> str:
    return f"{number:,.6f}".rstrip("0").rstrip(".")


def budget_to_exceed(halt: Halt) -> float:
    """A call may have cost more than was left for it."""
    return float(max(halt.params["limit"], halt.params.get("spent", 0)))
