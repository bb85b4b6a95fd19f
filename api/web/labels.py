"""What the pages call things."""

from copydesk.common.text import N_
from copydesk.models.views import AuditEntry

GATES = {
    "title": N_("Title"),
    "outline": N_("Outline"),
    "write": N_("Approval"),
    "tool": N_("Tool call"),
    "resume": N_("Halted"),
    "delivery": N_("Delivery"),
    "retract": N_("Retraction"),
}
STAGES = {
    "queued": N_("Queued"),
    "search": N_("Search"),
    "research": N_("Research"),
    "chat": N_("Chat"),
    "title": N_("Title"),
    "outline": N_("Outline"),
    "article": N_("Draft"),
    "review": N_("Review"),
    "write": N_("Approval"),
    "publish": N_("Delivery"),
}
BUSY = {
    "queued": N_("Waiting for a worker…"),
    "search": N_("Searching the web…"),
    "research": N_("Researching…"),
    "chat": N_("Working on it…"),
    "title": N_("Thinking of titles…"),
    "outline": N_("Planning the outline…"),
    "article": N_("Writing…"),
    "review": N_("Three models are reviewing the draft…"),
    "write": N_("Finishing…"),
    "publish": N_("Sending…"),
}
STATUSES = {
    "working": N_("Working"),
    "waiting": N_("Waiting"),
    "halted": N_("Halted"),
    "scheduled": N_("Scheduled"),
    "done": N_("Done"),
    "rejected": N_("Rejected"),
    "expired": N_("Expired"),
    "cancelled": N_("Cancelled"),
}
ACTIONS = {
    "pick": N_("Pick"),
    "approve": N_("Approve"),
    "arrived": N_("It arrived"),
    "revise": N_("Revise"),
    "edit": N_("Edit"),
    "back": N_("Go back"),
    "reject": N_("Reject"),
    "dismiss": N_("Dismiss"),
    "cancel": N_("Cancel"),
    "stop": N_("Stop"),
    "erase": N_("Erase"),
    "expire": N_("Expiry"),
    "not_written": N_("Not written"),
    "accept_rule": N_("Accepting a rule"),
    "decline_rule": N_("Declining a rule"),
    "reschedule": N_("Rescheduling"),
    "miss": N_("Missed time"),
    "deliver": N_("Delivery"),
    "unpublish": N_("Retraction"),
    "unknown": N_("Not understood"),
}
VERDICTS = {"counted": N_("Counted"), "refused": N_("Refused")}
DEEDS = {
    "pick": N_("{name} picked a title."),
    "approve write": N_("{name} approved the file."),
    "approve outline": N_("{name} approved the outline."),
    "approve tool": N_("{name} approved the call."),
    "approve resume": N_("{name} had it tried again."),
    "approve delivery": N_("{name} had it sent."),
    "approve retract": N_("{name} approved the retraction."),
    "arrived": N_("{name} said that it had arrived."),
    "reschedule": N_("{name} took it off the schedule."),
    "miss": N_("The desk was off for over a day past its time, so nothing went out."),
    "deliver": N_("It was delivered to {destination}."),
    "unpublish": N_("It was taken down at {destination}."),
    "revise": N_("{name} asked for a revision."),
    "edit": N_("{name} edited it."),
    "edit applied": N_("{name} took suggested replacements."),
    "edit version": N_("{name} went back to an earlier version."),
    "edit added_sources": N_("{name} added to the sources."),
    "revise findings": N_("{name} had the model mend findings."),
    "revise selection": N_("{name} asked for a revision of one passage."),
    "dismiss": N_("{name} dismissed a finding."),
    "back": N_("{name} went back a step."),
    "reject": N_("{name} rejected it."),
    "cancel": N_("{name} cancelled the run."),
    "stop": N_("{name} stopped this turn."),
    "erase": N_("{name} erased its texts."),
    "expire": N_("Nobody answered in time, and the gate expired."),
    "not_written": N_("The approved file was not written."),
}
# The keys of an entry's detail that make an edit or a revision one of a special kind.
PARTICULARS = {
    "applied": N_("Replacements"),
    "version": N_("An earlier version"),
    "added_sources": N_("More sources"),
    "findings": N_("Mending findings"),
    "selection": N_("One passage"),
}
ORIGINS = {
    "written": N_("Written by the model"),
    "submitted": N_("Submitted"),
    "revised": N_("Revised by the model"),
    "edited": N_("Edited"),
    "restored": N_("Restored"),
}
CLAIM_STATES = {
    "supported": N_("Matches the source"),
    "contradicted": N_("Conflicts with the source"),
    "differs": N_("May differ from the source"),
    "unsupported": N_("No source found"),
    "unchecked": N_("Not checked"),
}
JUDGES = {
    "code": N_("Compared by code"),
    "local": N_("Read by the local judge"),
    "model": N_("Read by the facts reviewer"),
}
UNTITLED = N_("Untitled draft")
OUTCOMES = {
    "done": N_("Done"),
    "error": N_("Failed"),
    "rejected": N_("Rejected"),
    "revise": N_("Sent back"),
    "expired": N_("Expired"),
    "cancelled": N_("Cancelled"),
    "unknown": N_("May have run"),
}
KEYS = {"pick": "p", "approve": "a", "arrived": "y", "revise": "r", "edit": "e", "back": "b", "reject": "x"}
IDENTITIES = {"verified": N_("verified"), "self-declared": N_("self-declared")}
ROLES = {"writer": N_("writer"), "editor": N_("editor"), "admin": N_("admin")}
CALL_STATES = {
    "running": N_("Under way"),
    "failed": N_("Failed"),
    "interrupted": N_("Interrupted"),
    "surplus": N_("Not used"),
}
CHANNELS = {
    "web": N_("web"),
    "cli": N_("command line"),
    "api": "API",
    "mcp": "MCP",
    "temporal": "Temporal",
}
# Why a decision did not count.
REFUSALS = {
    "already_decided": N_("already decided"),
    "expired": N_("too late"),
    "stale_gate": N_("the run had moved on"),
    "run_closed": N_("the run had ended"),
    "no_turn": N_("the reply had already come"),
    "forbidden": N_("the role does not allow it"),
    "four_eyes": N_("whoever asked may not approve"),
    "reason_required": N_("no reason was given"),
    "approver_required": N_("no name was given"),
    "path_refused": N_("the file name cannot be used"),
    "unknown_section": N_("no such section"),
    "unknown_finding": N_("no such finding"),
    "no_replacement": N_("the finding has no replacement"),
    "unknown_version": N_("no such version"),
    "bad_selection": N_("no such passage"),
    "direct_signals_off": N_("signals from Temporal are not taken"),
    "too_many_refusals": N_("too many refusals to record"),
    "not_written": N_("the file could not be written"),
    "not_scheduled": N_("it was no longer scheduled"),
    "unknown_destination": N_("no such destination"),
    "not_delivered": N_("the destination did not take it"),
    "may_have_arrived": N_("no answer came"),
    "destination_changed": N_("the destination's settings had changed"),
    "edited_there": N_("the post had been edited there"),
    **dict.fromkeys(("malformed", "invalid_action", "invalid_decision"), N_("not a valid decision")),
}
# Why a model call failed.
FAULTS = {
    "rate_limited": N_("the provider's rate limit"),
    "provider_down": N_("an outage at the provider"),
    "unreachable": N_("no connection to the provider"),
    "timeout": N_("no answer in time"),
    "broken_stream": N_("a reply that broke off"),
    "no_credit": N_("no credit"),
    "bad_key": N_("a refused key"),
    "budget": N_("the budget"),
    "content_refused": N_("refused content"),
    "refused": N_("an option that the provider does not take"),
    **dict.fromkeys(("too_long", "context_full"), N_("too much text for the model")),
    **dict.fromkeys(("empty_reply", "bad_reply", "too_short", "reply_too_large"), N_("an unusable reply")),
    **dict.fromkeys(
        ("bad_endpoint", "bad_request", "no_such_model", "no_local_model", "no_tools"), N_("the model's settings")
    ),
}
# Why a working run stands still.
WAITS = {
    "rate_limited": N_("The model's provider limits how often it may be asked. This goes on in its turn."),
    "provider_down": N_("The model's provider is failing. This goes on by itself when it is back."),
    "unreachable": N_("The model's provider cannot be reached. This goes on by itself when it is back."),
    "destination_down": N_("A destination does not answer. It is tried again a few times."),
    "model_busy": N_("The model is busy with other work. This goes on in its turn."),
    "temporal_refused": N_("Temporal refuses to start this. Tell whoever runs the desk. This then goes on by itself."),
    "no_local_model": N_("The local model is not running. This goes on by itself when it is back."),
    "record_unavailable": N_(
        "The desk cannot store anything, and its disk may be full. Tell whoever runs it. This then goes on by itself."
    ),
}
WAIT_FOR_SETTINGS = N_("The desk's settings have a mistake. Tell whoever runs it. This then goes on by itself.")
_OTHER_CAUSE = N_("another cause")
NOTICES = {
    "opened": N_("Notice to {name}"),
    "reminder": N_("Reminder to {name}"),
    "ended": N_("Notice of the end to {name}"),
}
NOTICE_STATES = {
    "due": N_("To be tried again"),
    "sent": N_("Sent"),
    "failed": N_("Failed"),
    "dropped": N_("No longer needed"),
}
MEASURES = {"steps": N_("Model calls"), "tokens": N_("Tokens"), "cost": N_("Cost"), "seconds": N_("Seconds")}
PROFILES = {
    "default": N_("Any"),
    "blog": N_("Blog"),
    "newsletter": N_("Newsletter"),
    "wechat": N_("WeChat"),
    "xiaohongshu": N_("Xiaohongshu"),
    "zhihu": N_("Zhihu"),
    "toutiao": N_("Toutiao"),
}
FORMATS = {
    "md": "Markdown",
    "hugo": "Hugo",
    "html": "HTML",
    "wechat": N_("WeChat HTML"),
    "docx": "Word",
    "txt": N_("Plain text"),
}
DESTINATIONS = {"wordpress": "WordPress", "git": "Git", "wechat": N_("WeChat"), "webhook": "Webhook"}
# What a yes does at a destination.
EFFECTS = {
    "publish": N_("A public post."),
    "draft": N_("A draft, which readers do not see."),
    "git": N_("One commit."),
    "wechat": N_("A draft, which readers do not see."),
    "webhook": N_("One signed message."),
    "replace": N_("It replaces the post that is there."),
    "retract wordpress": N_("The post becomes a draft."),
    "retract git": N_("A commit removes its files."),
    "retract wechat": N_("The draft is deleted."),
    "retract webhook": N_("One signed message."),
}
DELIVERY_STATES = {"waiting": N_("Waiting"), "sent": N_("Sent"), "failed": N_("Failed"), "withdrawn": N_("Withdrawn")}
PURPOSES = {"correction": N_("Correction"), "retraction": N_("Retraction"), "adaptation": N_("Adaptation")}
FOLLOWERS = {"corrected_by": N_("Correction"), "retracted_by": N_("Retraction"), "adapted_as": N_("Adaptation")}
BASES = {
    "correction": N_("Corrects an earlier version"),
    "retraction": N_("Retracts a published piece"),
    "adaptation": N_("Adapted from another piece"),
}
STARTS = {
    "correction": N_("{name} asked for a correction."),
    "retraction": N_("{name} asked for a retraction."),
    "adaptation": N_("{name} asked for an adaptation."),
}
PACKAGE_PARTS = {
    "meta": N_("Slug, description, tags and cover"),
    "pictures": N_("Pictures"),
    "destinations": N_("Destinations"),
    "publish_at": N_("The time to publish"),
}
RULE_STATES = {"proposed": N_("Proposed"), "accepted": N_("In use"), "declined": N_("Declined")}
RULE_KINDS = {"replace": N_("Replacement"), "avoid": N_("Words to avoid"), "note": N_("Note")}
PICTURES_LEFT_OUT = ("picture.unnamed", "picture.missing", "picture.size", "picture.unusable")
CHECKS = {
    "title": N_("Title"),
    "length": N_("Length"),
    "body_limit": N_("Length"),
    "cut": N_("Length"),
    "truncated": N_("Length"),
    "language": N_("Language"),
    "repetition": N_("Repetition"),
    "unchanged": N_("Revision"),
    "banned": N_("House style"),
    "glossary": N_("House style"),
    "flagged": N_("Platform rules"),
    "disclosure": N_("Platform rules"),
    "rule": N_("House style"),
    "stock": N_("Wording"),
    "remark": N_("Wording"),
    "placeholder": N_("Wording"),
    "unsourced": N_("Sources"),
    "emphasis": N_("Format"),
    "format": N_("Format"),
    "citation": N_("Sources"),
    "claim": N_("Sources"),
    "name": N_("Sources"),
    "link": N_("Sources"),
    "number": N_("Sources"),
    "quotation": N_("Sources"),
    "source": N_("Sources"),
    "draft": N_("File"),
    "picture": N_("Pictures"),
    "meta": N_("Package"),
    "destination": N_("Delivery"),
    "schedule": N_("Delivery"),
    "story": N_("Correction"),
    "judge": N_("Checks"),
    "search": N_("Search"),
    "may_have_run": N_("Tool call"),
    "preview_changed": N_("Tool call"),
    "preview_failed": N_("Tool call"),
    "settings": N_("Settings"),
    "checks": N_("Checks"),
    "review": N_("Review"),
    "path": N_("File"),
    "not_written": N_("File"),
    "reviewer-facts": N_("Review of facts"),
    "reviewer-style": N_("Review of style"),
    "reviewer-rules": N_("Review of rules"),
}
FIELDS = {
    "brief": N_("Brief"),
    "title": N_("Title"),
    "choice": N_("Title"),
    "length": N_("Length"),
    "language": N_("Language"),
    "reason": N_("Reason"),
    "message": N_("Message"),
    "content": N_("Text"),
    "draft": N_("Draft"),
    "text": N_("Draft"),
    "path": N_("File"),
    "approver": N_("Your name"),
    "requester": N_("Your name"),
    "budget": N_("Budget"),
    "expires_in": N_("Each decision may wait"),
    "replans": N_("Times to ask again"),
    "sources": N_("Sources"),
    "slug": N_("Slug"),
    "description": N_("Description"),
    "tags": N_("Tags"),
    "categories": N_("Categories"),
    "author": N_("Author"),
    "date": N_("Date"),
    "cover": N_("Cover"),
    "cover_alt": N_("What the cover shows"),
    "pictures": N_("Pictures"),
    "destinations": N_("Send it to"),
    "publish_at": N_("Publish at"),
    "note": N_("A note for readers"),
    "audience": N_("Readers"),
    "angle": N_("Angle"),
    "wrong": N_("Do not write"),
    "right": N_("Write instead"),
}


def cause_of(code: str, table: dict[str, str]) -> str:
    """A code may carry a particular after a colon."""
    return table.get(code.partition(":")[0], _OTHER_CAUSE)


def particular_of(entry: AuditEntry) -> str | None:
    return next((key for key in PARTICULARS if key in entry.detail and f"{entry.action} {key}" in DEEDS), None)


def deed_of(entry: AuditEntry) -> str:
    if particular := particular_of(entry):
        return DEEDS[f"{entry.action} {particular}"]
    return DEEDS.get(entry.action) or DEEDS[f"{entry.action} {(entry.gate or '').partition('-')[0]}"]
