"""Replaces one passage of a text with a model's reply, and leaves the rest byte for byte."""

from copydesk.models.place import Place

# A reply that has this much of the text beside the passage is repeating it, and not using the same words by chance.
_ECHO_CHARACTERS = 24
_QUOTATION_MARKS = (('"', '"'), ("“", "”"), ("「", "」"))


def with_passage_replaced(text: str, passage: Place, reply: str) -> str:
    before, old, after = text[: passage.start], text[passage.start : passage.end], text[passage.end :]
    new = _without_what_follows(_without_what_precedes(reply, before.rstrip()), after.lstrip()).strip()
    return before + _unquoted(new, old) + after


def _without_what_precedes(reply: str, before: str) -> str:
    """Asked for a passage, models send it alone, in its sentence or paragraph, or inside the whole article."""
    nearest = before[-_ECHO_CHARACTERS:]
    if len(nearest) == _ECHO_CHARACTERS and nearest in reply:
        return reply[reply.index(nearest) + len(nearest) :]
    same_line = before.rpartition("\n")[2]
    return reply.removeprefix(before).removeprefix(same_line)


def _without_what_follows(reply: str, after: str) -> str:
    nearest = after[:_ECHO_CHARACTERS]
    if len(nearest) == _ECHO_CHARACTERS and nearest in reply:
        return reply[: reply.rindex(nearest)]
    same_line = after.partition("\n")[0].rstrip()
    return reply.removesuffix(after.rstrip()).removesuffix(same_line)


def _unquoted(new: str, old: str) -> str:
    """Models put quotation marks round a passage that had none."""
    inside = new[1:-1]
    for opening, closing in _QUOTATION_MARKS:
        is_wrapped = new.startswith(opening) and new.endswith(closing) and opening not in inside
        if is_wrapped and inside and not old.startswith(opening):
            return inside
    return new
