"""What an entailment model answers."""

from typing import NamedTuple


class Scores(NamedTuple):
    """How likely it is that the claim follows from the premise, is left open by it, or conflicts with it."""

    entailment: float
    neutral: float
    contradiction: float
