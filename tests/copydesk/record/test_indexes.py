import re
from contextlib import contextmanager

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sqlalchemy import event

from copydesk.queries import filters
from copydesk.record.search_index import grams_in

pytestmark = pytest.mark.both_databases

OF_FEW_VALUES = "audit_of_an_|runs_of_a_"
GROWING = "runs|audit|usage|gates|events|messages|submissions|search_grams"


@contextmanager
def plans_of(record):
    """Each query that is run meanwhile, with the steps that SQLite takes for it."""
    plans = {}

    def explain(db, cursor, statement, values, *_):
        if statement.startswith(("SELECT", "WITH")):
            steps = cursor.connection.execute(f"EXPLAIN QUERY PLAN {statement}", values)
            plans[" ".join(statement.split())] = "\n".join(step[-1] for step in steps)

    event.listen(record.backend.engine, "before_cursor_execute", explain)
    try:
        yield plans
    finally:
        event.remove(record.backend.engine, "before_cursor_execute", explain)


@given(st.text("ab茶%_", min_size=1, max_size=12), st.integers(0, 11), st.integers(1, 12))
def test_any_part_of_a_word_has_only_grams_that_the_word_has(word, start, size):
    assert grams_in(word[start : start + size]) <= grams_in(f"other {word}")


@pytest.mark.sqlite_only
async def test_nothing_about_one_run_reads_the_rows_of_all_others(bench):
    with plans_of(bench.client.record) as plans:
        run = await bench.answer(await bench.at_write(requester="wu"), "approve")
        await bench.client.history(run["id"])
        await bench.client.receipt(run["id"])
        await bench.client.audit(run["id"], outcome="counted", action="approve")
        await bench.client.lately_ended("wu")
        await bench.client.runs(search="tea", match=run["id"][-6:])
    about_one = {query: plan for query, plan in plans.items() if re.search(r"\.(run|id|seq) (=|IN) ", query)}
    assert len(about_one) > 20
    too_wide = re.compile(rf"SCAN ({GROWING})\b|{OF_FEW_VALUES}")
    assert {query: plan for query, plan in about_one.items() if too_wide.search(plan)} == {}


@pytest.mark.parametrize("few", [0, 1000])
async def test_a_search_finds_the_same_whether_its_words_are_rare_or_common(bench, monkeypatch, few):
    monkeypatch.setattr(filters, "_FEW", few)
    tea = await bench.answer(await bench.at_write(brief="今年的春茶 5G", title="Prices", requester="wu"), "reject")
    await bench.at_write(brief="Green coffee", title="Beans", requester="ann")
    for words in ("茶", "春茶", "年的春茶", "5g", "RICE 春", tea["id"][-4:]):
        assert [run.id for run in (await bench.client.runs(search=words)).items] == [tea["id"]], words
    assert [(await bench.client.runs(search=words)).items for words in ("茶春", "prices beans", '"', "%")] == [[]] * 4
    assert [run.id for run in (await bench.client.runs(approver="LI")).items] == [tea["id"]]
    assert [entry.run for entry in (await bench.client.audit(requester="wu")).items] == [tea["id"]]
