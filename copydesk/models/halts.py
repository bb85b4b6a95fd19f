"""Why a run halted, in an editor's words, for the pages and for notices."""

from copydesk.common.text import N_

SETUP = N_("The desk is not set up right. Pass this on to whoever runs it.")
_MODEL_SETUP = N_("The model is not set up right. Pass this on to whoever runs the desk, and then try again.")
_PROVIDER_DOWN = N_("The model's provider is not answering properly. Try again later.")
_NO_USE = N_("The model gave no usable reply. Try again, or have another model set.")
FAILED = N_("Something went wrong in the desk. Pass this on to whoever runs it.")

# What a delivery gate asks about.
MAY_HAVE_ARRIVED = "may_have_arrived"
DESTINATION_CHANGED = "destination_changed"
EDITED_THERE = "edited_there"

CAUSES = {
    MAY_HAVE_ARRIVED: N_("It may have arrived, and the desk cannot tell. Look there before it is sent again."),
    DESTINATION_CHANGED: N_("A destination's settings changed after the approval, so it needs a new one."),
    EDITED_THERE: N_("Someone changed the post at its destination after the approval."),
    "not_delivered": N_("It is approved and written, but a destination did not take it."),
    "bad_example": SETUP,
    "budget": N_("The budget has run out. Raise it, and try again."),
    "step_failed": N_("This step was cut short too often. Try again, and tell whoever runs the desk if it recurs."),
    "internal_error": FAILED,
    "turn_limit": N_("The agent used all its model calls for one turn, and has no answer yet. You can let it go on."),
    "no_tools": _MODEL_SETUP,
    "disk_full": N_("The disk is full, so the file was not written. Have room made, and try again."),
    "no_credit": N_("The account at the model's provider has no credit. Top it up, and try again."),
    "bad_key": N_("The model's provider refused the key. Have it mended, and try again."),
    "content_refused": N_("The model's provider refused this content. Start again with another brief."),
    **dict.fromkeys(
        ("too_long", "context_full"), N_("The brief or the sources are too long for this model. Start again with less.")
    ),
    **dict.fromkeys(("unreachable", "provider_down", "broken_stream", "rate_limited", "timeout"), _PROVIDER_DOWN),
    **dict.fromkeys(("empty_reply", "bad_reply", "too_short", "reply_too_large"), _NO_USE),
    **dict.fromkeys(("no_key", "no_model", "no_endpoint", "no_local_model", "no_such_model"), _MODEL_SETUP),
    **dict.fromkeys(("bad_endpoint", "bad_request", "no_price"), _MODEL_SETUP),
    **dict.fromkeys(("bad_settings", "unreadable", "desk_unwritable", "missing_extra", "wrong_folder"), SETUP),
}
