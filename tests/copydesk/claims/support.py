from copydesk.claims.verdicts import claims_in
from copydesk.editorial.sources.source import Source


def sources_of(*texts):
    return [Source(f"source-{number}.md", text) for number, text in enumerate(texts, 1)]


def claims_of(draft, *texts):
    return claims_in(draft, sources_of(*texts))


def differences_in(claims):
    """Each as its kind, the draft's text and the replacement."""
    return [(each.kind, each.text, each.replacement) for claim in claims for each in claim.differences]
