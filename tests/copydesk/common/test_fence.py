import pytest
from hypothesis import given
from hypothesis import strategies as st
from pathvalidate import is_valid_filename

from copydesk.common.fence import Fence, name_for
from copydesk.errors import Invalid


@pytest.fixture(scope="module")
def fence(tmp_path_factory):
    home = tmp_path_factory.mktemp("desk")
    for folder in ("output/folder", "other", "output-2"):
        (home / folder).mkdir(parents=True)
    (home / "output/link").symlink_to(home / "other")
    (home / "output/dangling.md").symlink_to(home / "other/new.md")
    (home / "output/Tea.md").touch()
    return Fence(home / "output")


@pytest.mark.parametrize(
    ("typed", "admitted"),
    [
        ("a.md", "a.md"),
        ("a/b/茶.md", "a/b/茶.md"),
        ("output/a.md", "a.md"),
        ("./output/a.md", "a.md"),
        ("a/../b.md", "b.md"),
        ("a\\b.md", "a/b.md"),
        ("{root}/a/b.md", "a/b.md"),
        ("tea.md", "Tea.md"),
    ],
)
def test_a_path_inside_passes(fence, typed, admitted):
    assert fence.admit(typed.format(root=fence.root)) == admitted


@pytest.mark.parametrize(
    "typed",
    [
        *("", " ", ".", "output", "output/", "{root}", "..", "../x", "a/../../x", "..\\x", "{root}/../other/x"),
        *("{root}-2/x.md", "link/new.md", "dangling.md", "folder", "new/", "Tea.md/x.md"),
        *("C:\\x.md", "CON.md", "a?.md", "a\nb.md", "a" * 300, "a/" * 20 + "b"),
    ],
)
def test_any_other_is_refused_with_the_root_named(fence, typed):
    with pytest.raises(Invalid) as refused:
        fence.admit(typed.format(root=fence.root))
    assert str(fence.root) in refused.value.detail


@given(st.lists(st.sampled_from(["..", ".", "", "a", "link", "output", "folder", "\\", "茶"]) | st.text(max_size=3)))
def test_whatever_is_admitted_lies_inside(fence, parts):
    try:
        admitted = fence.admit("/".join(parts))
    except Invalid:
        return
    assert fence.root in fence.locate(admitted).resolve().parents


@given(st.text(max_size=300) | st.sampled_from(["con", "NUL.", "COM¹", "茶" * 200]))
def test_every_title_gives_one_portable_name_that_the_fence_admits(fence, title):
    name = name_for(title)
    assert is_valid_filename(name, platform="universal")
    assert fence.admit(name).casefold() == name.casefold()
