"""Claims and findings on a terminal."""

from tests.support.harvest import DRAFT, MINUTES, REPORT, TRUE, found, submitted
from tests.support.mock_model import says

WITH_SOURCES = ("--source", "report.txt", "--source", "minutes.txt")


def write_files(folder):
    for name, text in {"draft.md": DRAFT, "true.md": TRUE, "report.txt": REPORT, "minutes.txt": MINUTES}.items():
        (folder / name).write_text(text, encoding="utf-8")


async def test_check_prints_the_worst_first_exits_5_and_makes_no_desk(alone):
    write_files(alone.home)
    before = sorted(alone.home.iterdir())
    result = await alone("check", "draft.md", *WITH_SOURCES)
    assert (result.code, result.out.splitlines()[:2]) == (
        5,
        [
            "Conflicts: Exports to Japan rose »93%« over the year [1].",
            "  [1] report.txt: Exports to Japan rose »39%« over the year.",
        ],
    )
    assert "Claims: 2 matching, 1 in conflict, 1 with no source." in result.out
    clean = await alone("check", "true.md", *WITH_SOURCES, "--json")
    assert (clean.code, clean.json["findings"], sorted(alone.home.iterdir())) == (0, [], before)


async def test_at_the_gate_a_person_steps_through_takes_replacements_and_dismisses(bench, copydesk, model):
    write_files(bench.home)
    answers = [
        ("[c]heck each", "c"),
        *[("[t]ake the replacement", "t")] * 2,
        ("[d]ismiss", "d"),
        ("Why does it", "Confirmed by phone"),
        ("Take 2 replacements?", "y"),
        ("Write this", "y"),
        ("Why?", ""),
    ]
    async with copydesk.on_a_terminal("submit", "draft.md", *WITH_SOURCES) as screen:
        for prompt, line in answers:
            await screen.answer(prompt, line)
        assert await screen.process.wait() == 0
    (written,) = bench.files()
    assert (bench.output / written).read_text() == DRAFT.replace("93%", "39%").replace("route [1]", "route [2]")
    assert ([entry.action for entry in (await bench.client.audit()).items], model.calls) == (
        ["dismiss", "edit", "approve"],
        [],
    )


async def test_replacements_are_taken_by_code_before_the_model_mends_the_rest(bench, copydesk, model):
    run = await submitted(bench)
    answers = [
        *[("[c]heck each", "c"), ("[t]ake the", "t"), ("Enter for the next", ""), ("[m]end it", "m")],
        *[("Take 1 replacement?", "y"), ("mend 1 finding?", "y"), ("Write this", "l")],
    ]
    async with copydesk.on_a_terminal("resume", run["id"]) as screen:
        for prompt, line in answers:
            await screen.answer(prompt, line)
        assert await screen.process.wait() == 3
    (asked,) = model.asked("article")
    assert ("93%" in asked.prompt, asked.prompt.count("Mend this")) == (False, 1)


async def test_commands_dismiss_revise_a_passage_and_go_back(bench, copydesk, model):
    run = await submitted(bench)
    assert (await copydesk("dismiss", run["id"], found(run, "claim")["id"], "--reason", "Known")).code == 0
    shown = (await copydesk("claims", run["id"])).out
    assert (f"Matches: {TRUE}" in shown, 'Dismissed by li ("Known")' in shown) == (True, True)

    model.next("article", says("Sales"))
    await copydesk("revise", run["id"], "Plainer", "--passage", "Exports", "--gate", run["gate"]["id"])
    run = await bench.next_gate(run)
    assert run["gate"]["content"] == DRAFT.replace("Exports", "Sales")
    assert "revised\tli\tPlainer" in (await copydesk("versions", run["id"])).out
    await copydesk("edit", run["id"], "--version", "1", "--gate", run["gate"]["id"])
    assert (await bench.next_gate(run))["gate"]["content"] == DRAFT
