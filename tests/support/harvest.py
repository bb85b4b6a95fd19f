"""A draft with a true claim, a wrong figure, a wrong citation and an invented cause, and its two sources."""

REPORT = (
    "The Hillside cooperative picked 120 tonnes of tea in spring. Exports to Japan rose 39% over the year. "
    "The drying shed was rebuilt after the storm."
)
MINUTES = "Members voted to buy a second lorry for the valley route."
SOURCES = [{"name": "report", "text": REPORT}, {"name": "minutes", "text": MINUTES}]

TRUE = "The Hillside cooperative picked 120 tonnes of tea in spring [1]."
WRONG_FIGURE = "Exports to Japan rose 93% over the year [1]."
WRONG_CITATION = "Members voted to buy a second lorry for the valley route [1]."
INVENTED = "Cheaper fertiliser explains why neighbouring farmers abandoned their orchards [1]."
DRAFT = f"# A good year 🍵\n\n{TRUE} {WRONG_FIGURE}\n\n{WRONG_CITATION} {INVENTED}\n"


async def submitted(bench, draft=DRAFT, headers=None, **fields):
    response = await bench.http.post("/v1/runs", json={"draft": draft, "sources": SOURCES} | fields, headers=headers)
    assert response.status_code == 201, response.text
    return await bench.rested(response.json())


def found(holder, check):
    """The one finding of this check, in a run's gate or in the result of a check."""
    (finding,) = [each for each in holder.get("gate", holder)["findings"] if each["check"] == check]
    return finding


def verdicts(holder):
    claims = holder.get("gate", holder)["claims"]
    return {claim["text"]: (claim["verdict"], claim["by"]) for claim in claims if claim["verdict"] != "no_claim"}


async def dismiss(bench, run, finding, headers=None, **fields):
    body = {"finding": finding["id"], "reason": "Confirmed by phone", "approver": "li"} | fields
    return await bench.http.post(f"/v1/runs/{run['id']}/dismissals", json=body, headers=headers)
