import re
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from copydesk.editorial.formats.document import Document
from copydesk.editorial.pictures import mark_for, name_at
from copydesk.editorial.sources import source_list
from copydesk.editorial.sources.source import Source
from copydesk.editorial.typed_times import moment_typed
from copydesk.errors import Invalid
from copydesk.models.requests import Meta
from copydesk.package.citations import for_readers

SHANGHAI = ZoneInfo("Asia/Shanghai")


@pytest.mark.parametrize(
    "typed",
    [
        "2027-03-04 21:00",
        "2027/3/4 9pm",
        "2027年3月4日21点",
        "２０２７－０３－０４　２１：００",
        "2027-03-04T13:00Z",
        "2027-03-04 14:00 Europe/Berlin",
    ],
)
def test_a_time_is_read_as_people_type_it(typed):
    assert moment_typed(typed, SHANGHAI) == datetime(2027, 3, 4, 13, tzinfo=UTC)


@pytest.mark.parametrize(
    "typed", ["3/4/2027 9:00", "2027-03-04", "2027-02-30 09:00", "2027-03-28 02:30", "2027-10-31 02:30", "soon"]
)
def test_a_time_that_is_unclear_or_that_the_clocks_skip_or_repeat_is_refused(typed):
    with pytest.raises(Invalid):
        moment_typed(typed, ZoneInfo("Europe/Berlin"))


@given(st.text("ab 茶()#%&<>", min_size=1), st.text("ab 茶[]*_\\`<>&$~!()"))
def test_the_mark_for_a_picture_gives_back_its_name_and_its_alt_text(stem, alt):
    (image,) = Document.of(mark_for(f"a{stem}.png", alt), "").images
    assert (name_at(image.address), image.text) == (f"a{stem}.png", " ".join(alt.split()))


@given(st.text(max_size=40))
def test_a_slug_is_one_safe_part_of_an_address(typed):
    try:
        slug = Meta(slug=typed).slug
    except ValueError:
        return
    assert re.fullmatch(r"[^\s/\\?#%.]*", slug)
    assert Meta(slug=slug).slug == slug


@given(st.lists(st.booleans(), min_size=1, max_size=6), st.data())
def test_each_marker_that_readers_get_leads_to_its_own_source(are_public, data):
    sources = [
        Source(name=f"file-{number}.pdf", text="Text", label=f"Label-{number}" if is_public else None)
        for number, is_public in enumerate(are_public, 1)
    ]
    cited = data.draw(st.lists(st.integers(1, len(sources)), min_size=1, max_size=8))
    body = " ".join(f"Fact-{number} [{number}]." for number in cited)
    text = for_readers(f"# T\n\n{body}\n\n{source_list.updated('', '', body, sources)}\n", sources, "list")
    assert "file-" not in text
    for number, marker in re.findall(r"Fact-(\d)(?: \[(\d)])?", text):
        assert bool(marker) == are_public[int(number) - 1]
        assert not marker or re.search(rf"{marker}\W+Label-{number}", text)
