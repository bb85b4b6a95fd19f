"""What the pages call things."""

from copydesk.models.views import AuditEntry
from copydesk.text import N_

GATES = {
    "title": N_("Title"),
    "outline": N_("Outline"),
    "write": N_("Approval"),
    "tool": N_("Tool call"),
    "resume": N_("Halted"),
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
}
STATUSES = {
    "working": N_("Working"),
    "waiting": N_("Waiting"),
    "halted": N_("Halted"),
    "done": N_("Done"),
    "rejected": N_("Rejected"),
    "expired": N_("Expired"),
    "cancelled": N_("Cancelled"),
}
ACTIONS = {
    "pick": N_("Pick"),
    "approve": N_("Approve"),
    "revise": N_("Revise"),
    "edit": N_("Edit"),
    "reject": N_("Reject"),
    "cancel": N_("Cancel"),
    "expire": N_("Expiry"),
    "not_written": N_("Not written"),
}
DEEDS = {
    "pick": N_("{name} picked a title."),
    "approve write": N_("{name} approved the file."),
    "approve outline": N_("{name} approved the outline."),
    "approve tool": N_("{name} approved the call."),
    "approve resume": N_("{name} had it tried again."),
    "revise": N_("{name} asked for a revision."),
    "edit": N_("{name} edited it."),
    "reject": N_("{name} rejected it."),
    "cancel": N_("{name} cancelled the run."),
    "expire": N_("Nobody answered in time, and the gate expired."),
    "not_written": N_("The approved file was not written."),
}
OUTCOMES = {
    "done": N_("Done"),
    "error": N_("Failed"),
    "rejected": N_("Rejected"),
    "revise": N_("Sent back"),
    "expired": N_("Expired"),
}
KEYS = {"pick": "p", "approve": "a", "revise": "r", "edit": "e", "reject": "x"}
IDENTITIES = {"verified": N_("verified"), "self-declared": N_("self-declared")}
ROLES = {"writer": N_("writer"), "editor": N_("editor"), "admin": N_("admin")}
CALL_STATES = {
    "running": N_("Under way"),
    "failed": N_("Failed"),
    "interrupted": N_("Interrupted"),
    "surplus": N_("Not used"),
}
NOTICES = {"opened": N_("Notice to {name}"), "reminder": N_("Reminder to {name}")}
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
    "wechat": N_("WeChat"),
    "xiaohongshu": N_("Xiaohongshu"),
    "zhihu": N_("Zhihu"),
    "toutiao": N_("Toutiao"),
}
FORMATS = {"md": "Markdown", "hugo": "Hugo", "html": "HTML", "wechat": N_("WeChat HTML"), "docx": "Word"}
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
    "emphasis": N_("Format"),
    "format": N_("Format"),
    "citation": N_("Sources"),
    "link": N_("Sources"),
    "number": N_("Sources"),
    "quotation": N_("Sources"),
    "source": N_("Sources"),
    "search": N_("Search"),
    "may_have_run": N_("Tool call"),
    "preview_changed": N_("Tool call"),
    "preview_failed": N_("Tool call"),
    "settings": N_("Settings"),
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
    "path": N_("File"),
    "approver": N_("Your name"),
    "requester": N_("Your name"),
    "budget": N_("Budget"),
    "expires_in": N_("Each decision may wait"),
    "replans": N_("Times to ask again"),
    "sources": N_("Sources"),
}


def deed_of(entry: AuditEntry) -> str:
    return DEEDS.get(entry.action) or DEEDS[f"{entry.action} {(entry.gate or '').partition('-')[0]}"]
