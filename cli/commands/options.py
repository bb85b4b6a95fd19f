"""Arguments and flags that several commands share."""

from typing import Annotated

from typer import Argument, Option

RunId = Annotated[str, Argument(metavar="RUN", help="A run's id, the start of it, or its last six characters.")]
Json = Annotated[bool, Option("--json", help="Print what the HTTP route would. All else goes to standard error.")]
GateId = Annotated[str | None, Option("--gate", metavar="ID", help="Answer this gate, without showing it or asking.")]
Reason = Annotated[str | None, Option("--reason", help="Why, for the audit.")]
Approver = Annotated[
    str | None, Option("--approver", metavar="NAME", help="Your name on a desk with no users. Default: your login.")
]
AskedBy = Annotated[
    str | None, Option("--requester", "--asked-by", metavar="NAME", help="Only of runs that this person asked for.")
]
DecidedBy = Annotated[
    str | None, Option("--approver", "--decided-by", metavar="NAME", help="Only where this person decided.")
]
BudgetTokens = Annotated[int | None, Option("--budget-tokens", help="The most tokens to spend.")]
BudgetCost = Annotated[float | None, Option("--budget-cost", help="The most money to spend.")]
BudgetSteps = Annotated[int | None, Option("--budget-steps", help="The most model calls to make.")]
BudgetSeconds = Annotated[float | None, Option("--budget-seconds", help="The most time to spend in model calls.")]
ExpiresIn = Annotated[
    float | None, Option("--expires-in", metavar="SECONDS", help="How long each gate stays open. Default: 3 days.")
]


def given(**fields: object) -> dict[str, object]:
    return {name: value for name, value in fields.items() if value is not None}
