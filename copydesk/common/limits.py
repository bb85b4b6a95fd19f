"""Sizes and counts that keep every run inside Temporal's payload and history limits. Bytes are UTF-8."""

KIB = 1024
MIB = 1024 * KIB

BRIEF_BYTES = 256 * KIB
REPLY_BYTES = 512 * KIB
CONTENT_BYTES = 1 * MIB
TITLE_BYTES = 32 * KIB
REASON_BYTES = 16 * KIB
NAME_BYTES = 200
PATH_BYTES = 1024
PATH_DEPTH = 16
REQUEST_BODY_BYTES = 4 * MIB
SIGNAL_BYTES = CONTENT_BYTES + 64 * KIB
REPLACED_FILE_BYTES = 32 * MIB
SOURCE_FILE_BYTES = 64 * MIB
SOURCE_TEXT_BYTES = 1 * MIB
UPLOAD_BYTES = 128 * MIB
PAGE_BYTES = 5 * MIB
ADDRESS_BYTES = 4 * KIB
BATCH_BYTES = 32 * MIB
DESCRIPTION_BYTES = 2 * KIB
PICTURE_BYTES = 20 * MIB
ALL_PICTURES_BYTES = 100 * MIB  # Of one article.
PICTURE_PIXELS = 64_000_000

# Limits on work that processes a user's text in a child process. The seconds are CPU time.
CONFINED_MEMORY_BYTES = 900 * MIB  # Memory is checked 20 times a second, so a process stays under 1 GB.
READING_SECONDS = 60  # One document.
PREPARING_SECONDS = 20  # Each of checking, rendering and comparing a draft.
JUDGING_SECONDS = 240  # Elapsed, for the local judge in a check that has no run.
LAYOUT_SECONDS = 5  # A draft on a page.
SHORT_TEXT_CHARACTERS = 20_000  # Shorter texts need no child process: even the worst takes less time than starting one.

SOURCES = 50
PICTURES = 50
RULES = 1000  # That are accepted, and also that people have proposed.
EXAMPLES = 20  # Of one profile.
TERMS = 50  # Tags, and also categories.
DESTINATIONS = 20  # Of one article.
SCHEDULED_DAYS = 366
FINDINGS_IN_A_DECISION = 1000
BATCH_ROWS = 10_000
LENGTH = 100_000
EXPIRES_IN_SECONDS = 366 * 24 * 3600
REPLANS = 100
WAIT_SECONDS = 50
PAGE_ITEMS = 1000

RECORDED_REFUSALS = 200  # Refused decisions, for one run.
RECORDED_SIGNAL_REFUSALS = 200  # Refused raw signals, for one run.
UNJUDGED_SUBMISSIONS = 100
