"""What each finding says. A finding keeps its code and parameters, so that it can be said again in any language."""

from collections.abc import Callable
from typing import Any

from copydesk.common.text import N_
from copydesk.models.views import Finding

WORDINGS = {
    "title.long": N_("The title counts as {length} characters, and the limit is {limit}."),
    "title.short": N_("The title counts as {length} characters, and it needs {limit}."),
    "length.words": N_("The draft has {length:,} words, and {target:,} were asked for."),
    "length.characters": N_("The draft has {length:,} characters, and {target:,} were asked for."),
    "body_limit": N_("The body has {length:,} characters, and {profile} takes {limit:,}."),
    "language": N_("The draft is not in {language}."),
    "language.brief": N_("The draft is not in the language of the brief."),
    "repetition": N_("A sentence is said twice."),
    "repetition.several": N_("A sentence is said twice, and {more:,} more follow."),
    "repetition.removed": N_(
        'The model repeated itself, and {removed:,} such sentences were removed. The first: "{first}"'
    ),
    "cut": N_("The model would not shorten its text, so its last sentences were left out; check the endings."),
    "truncated": N_(
        "The model reached its token cap, so the text is cut off; finish it by hand, or raise "
        "agents.article.max_tokens."
    ),
    "unchanged": N_("The revision changed nothing; reword the note, or edit by hand."),
    "shortened": N_("The model was to mend some findings, and left out much of the draft; go back a version."),
    "banned": N_('"{word}" is banned at this desk.'),
    "flagged": N_('"{word}" may need care on {profile}.'),
    "flagged.advertising": N_('China’s advertising rules bar "{word}" from an advertisement.'),
    "placeholder": N_("This is a blank that is still to be filled in."),
    "stock": N_('"{word}" is a stock phrase.'),
    "remark": N_("This is a model’s remark to its user, and no part of the piece."),
    "unsourced.figure": N_('No source was given for the statistic "{words}". Add one, or leave it out.'),
    "unsourced.authority": N_('"{words}" names no source, and none was given. Add one, or leave it out.'),
    "rule.replace": N_('A house rule has "{right}" for "{word}".'),
    "rule.avoid": N_('A house rule is not to write "{word}".'),
    "glossary": N_('"{word}" is "{right}" at this desk.'),
    "emphasis": N_("These asterisks will show; put a space outside them."),
    "disclosure": N_('The disclosure that {profile} requires is missing: "{disclosure}"'),
    "citation": N_("{citation} cites no source: the run has {sources}."),
    "link": N_("The link {url} is not from the supplied material."),
    "number": N_("The number {number} is in no source."),
    "quotation": N_("This quotation is in no source."),
    "citation.other": N_('This is in source [{source}], "{in_source}", and not in {citation}.'),
    "number.differs": N_("The draft says {number}, but the source says {in_source}."),
    "number.elsewhere": N_("The sources have {number} only about something else."),
    "name": N_('The name "{name}" is in no source.'),
    "name.differs": N_('The draft says "{name}", but the source says "{in_source}".'),
    "name.speaker": N_("The source gives these words to {in_source}, not to {name}."),
    "quotation.differs": N_('The quotation has "{words}", but the source says "{in_source}".'),
    "claim.unsupported": N_("No passage has enough of these words to match. Compare it with the nearest."),
    "claim.negation": N_("The nearest passage seems to say the opposite."),
    "claim.unchecked": N_(
        "Code compares only the figures of a claim whose sources are in another language, and only the facts reviewer "
        "reads the rest. Claims not checked: {claims:,}."
    ),
    "claim.failed": N_("The claims were not compared with the sources, so read them with care. {detail}"),
    "judge.failed": N_("The local judge did not read all the claims. {detail}"),
    "draft.pictures": N_("The Word file has pictures, which are not in this draft."),
    "claim.local.contradicted": N_("The local judge reads the source as saying otherwise."),
    "claim.local.unsupported": N_("The local judge found no passage that says this."),
    "claim.model.contradicted": N_("The facts reviewer reads the source as saying otherwise. {detail}"),
    "claim.model.unsupported": N_("The facts reviewer found no passage that says this. {detail}"),
    "source": N_('Only the first 1 MiB of the text of "{source}" was read.'),
    "source.scan": N_('In "{source}", these pages are pictures and were not read: {where}. Run OCR on it.'),
    "source.garbled": N_('In "{source}", the text of these pages is garbled and was left out: {where}. Run OCR on it.'),
    "source.characters": N_('"{source}" has garbled characters, as in: {where}'),
    "source.hidden_text": N_('"{source}" has hidden text, which was left out.'),
    "source.hidden_cells": N_('In "{source}", these sheets, rows or columns are hidden and were left out: {where}.'),
    "source.hidden_slides": N_('In "{source}", these slides are hidden and were left out: {where}.'),
    "source.comments": N_('"{source}" has reviewers’ comments, which were left out.'),
    "source.pictures": N_('"{source}" is mostly pictures, which were not read.'),
    "source.objects": N_('"{source}" has embedded files or drawings, which were not read.'),
    "source.formulas": N_('In "{source}", these cells have a formula and no saved value: {where}. Save it again.'),
    "source.download": N_('Only the first 5 MiB of the page "{source}" were fetched.'),
    "length.sources": N_(
        "The sources hold too little for this length, so the draft was not padded. Add one, or keep it short."
    ),
    "length.unclear": N_('No length was enforced, since "{figure}" in the brief may not be for the whole article.'),
    "search.failed": N_("The web search failed ({why}), so none of it was used; check search.searxng_url."),
    "search.empty": N_("The web search found nothing."),
    "search.page": N_("The page {url} was not read: {why}."),
    "format.failed": N_("The draft could not be made into {format}, so it is Markdown. {detail}"),
    "format.unchecked": N_("How Markdown viewers show this draft was not checked. {detail}"),
    "format.front_matter": N_("This format has no front matter, so the file leaves it out."),
    "format.front_matter_broken": N_("Hugo could not read this front matter, so the file leaves it out."),
    "format.wechat": N_("With its styles the body has {length:,} characters, and WeChat takes {limit:,}."),
    "format.nesting": N_("This is nested too deeply, so its markers show as text."),
    "format.note_missing": N_("This mark has no footnote, or is in a title, link or note, so it shows as typed."),
    "format.note_unused": N_("Nothing in the text refers to this footnote, so it stays where it is, as typed."),
    "format.title": N_("In this format the title is plain text, so it loses its link, image or strikethrough."),
    "format.break": N_("Hugo cannot break a line in a cell or a heading, so these lines are joined by a space."),
    "format.emphasis": N_("Hugo cannot nest emphasis so, and this passage has no bold, italics or strikethrough."),
    "format.docx_image": N_("The Word file has a link in place of this image."),
    "format.wechat_image": N_("WeChat removes images from other sites; upload this one in its editor."),
    "format.struck": N_("Plain text cannot strike these words out, so they read like the rest."),
    "format.md_marks": N_("Markdown viewers may take *, _ or ~ here for emphasis and drop it; put a \\ before each."),
    "format.md_tag": N_("Markdown viewers take these angle brackets for HTML and hide them; put them in backticks."),
    "format.md_maths": N_("Markdown viewers without maths drop backslashes or other marks from this formula."),
    "format.md_lines": N_("Markdown viewers join this line to the next; end it with two spaces to keep them apart."),
    "format.md_cells": N_("Markdown viewers end the cell at this | and drop the rest of the row; write it as \\|."),
    "format.md_numbers": N_("Markdown viewers renumber this item; to keep its number, put a \\ before the dot."),
    "format.md_definition": N_("Markdown viewers take this line for a link's definition and hide it."),
    "checks.failed": N_("The draft was not checked, so read it with care. {detail}"),
    "checks.one_failed": N_('The check "{name}" failed, and may have missed something. {detail}'),
    "review.unplaced": N_('{said} (It quotes "{quoted}", which is not in the draft.)'),
    "review.skipped": N_(
        "The facts reviewer skipped or misquoted {claims:,} of the claims, which have code's verdict."
    ),
    "review.missing": N_("The run ended before the reviewers had read this version."),
    "settings": N_("The desk's own rules were not checked. {detail}"),
    "path": N_("The file has another name than was chosen. {detail}"),
    "path.extension": N_("The file is named {path}, but what it holds would usually end in {extension}."),
    "not_written": N_("The approved file was not written. {detail}"),
    "not_written.target_changed": N_("{path} appeared or changed after it was shown, so it was left alone."),
    "path.edited": N_("{path} was changed after it was written, and this replaces it. The record keeps a copy."),
    "source.named": N_('The draft names "{source}", which readers are not to see.'),
    "picture.unnamed": N_('Only a model named the picture "{picture}", so it is left out. Add it, or delete the mark.'),
    "picture.missing": N_('The picture "{picture}" is not in sources/, so it is left out. Add it.'),
    "picture.kind": N_('"{picture}" is not a JPEG, PNG, GIF or WebP picture, so it is left out. Save it as one.'),
    "picture.size": N_('"{picture}" is too large, so it is left out. Add a copy under 20 MiB and 64 megapixels.'),
    "picture.unusable": N_('The picture "{picture}" is left out. {detail}'),
    "picture.too_many": N_("An article takes {most} pictures, of 100 MiB together, so the rest are left out."),
    "picture.alt": N_('The picture "{picture}" has no alt text, for readers who cannot see it.'),
    "picture.location": N_('The file "{picture}" tells readers where it was taken. Add a copy without its location.'),
    "picture.unused": N_(
        '"{picture}" is neither in the text nor the cover. To show it, type ![what it shows]({picture}).'
    ),
    "picture.converted": N_(
        '"{picture}" is too large for WeChat, or of another kind, so it is sent as a smaller copy.'
    ),
    "picture.extension": N_('"{picture}" is really a {extension} file, which some sites cannot use under that name.'),
    "meta.slug": N_('It was published as "{slug}". With another slug, links to that address may break.'),
    "meta.draft": N_("The front matter says that it is a draft, so Hugo will not build the page."),
    "meta.title": N_('Only a repository gets the title in the front matter. The other destinations get "{title}".'),
    "destination.slug": N_('Another article has the slug "{slug}" at {destination}, which would refuse this one.'),
    "destination.not_there": N_("The post is not where it was put at {destination}, so this cannot take it down."),
    "meta.front_matter": N_('The front matter has its own "{field}", which is used. Change it there.'),
    "meta.date": N_("The date, {date}, is later than it goes out, and a site may hide it until then."),
    "destination.unknown": N_('The settings have no destination "{destination}". Mend them, or take it off.'),
    "destination.unrendered": N_("No post could be made of this draft, so it cannot be delivered."),
    "destination.cover": N_("WeChat takes no draft without a cover. Add one."),
    "destination.limit": N_('WeChat takes {limit} characters for "{field}", and this has {length}.'),
    "destination.edited": N_("Someone has edited the post at {destination} since it was sent. This overwrites that."),
    "destination.gone": N_("The post is no longer at {destination}, so this makes a new one."),
    "destination.unread": N_(
        "The post at {destination} could not be read. It is read again before it is replaced. {detail}"
    ),
    "destination.left": N_("The post at {destination} stays as it is, since that is no longer a destination."),
    "schedule.passed": N_("The time to publish has passed, so it goes out as soon as it is approved."),
    "schedule.late": N_("The desk was off at the approved time, which is over a day ago, so nothing went out."),
    "story.corrected": N_("Another piece of this story was corrected or retracted, in run {run}. Check this one too."),
    "may_have_run": N_(
        "This call was approved, and a worker died while it ran. Check its effect before it runs again."
    ),
    "preview_changed": N_("What this call would affect changed after it was approved, so it has not run."),
    "preview_failed": N_("There is no preview. {detail}"),
    "failed": N_("The {step} step failed: {detail}"),
    "more": N_("There are more of this kind."),
}
_PLACES = N_("It is in {places:,} places.")

# These findings come from a reviewer, a search or the writing itself, so no check could find them again in the text.
_REMARKS = ("review", "search", "truncated", "cut", "repetition.removed", "length.sources")


def is_a_remark(found: Finding) -> bool:
    return found.check.startswith(_REMARKS) or found.code in _REMARKS


def finding(code: str, *, check: str | None = None, quote: str | None = None, **params: Any) -> Finding:
    message = _message_for(code, params, N_)
    return Finding(check=check or code.partition(".")[0], code=code, message=message, quote=quote, params=params)


def said(found: Finding, translate: Callable[[str], str]) -> str:
    """The finding's message in the reader's language. A reviewer's has no code, and is returned as it is."""
    return _message_for(found.code, found.params, translate) if found.code in WORDINGS else found.message


def _message_for(code: str, params: dict[str, Any], translate: Callable[[str], str]) -> str:
    params = {"detail": ""} | params  # Some findings stored by an earlier release have no detail.
    if code == "language":
        params["language"] = translate(params["language"])
    wordings = [WORDINGS[code]]
    if params.get("places", 1) > 1:
        wordings.append(_PLACES)
    return " ".join(translate(wording).format(**params) for wording in wordings).rstrip()
