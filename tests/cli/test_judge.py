import pytest

from tests.support.local_judge import ON, needs_the_extra, real_model

pytestmark = needs_the_extra


@pytest.fixture
def empty_hub(model):
    """It answers, but has no files."""
    return model.url.removesuffix("/v1")


@pytest.mark.timeout(600)
async def test_a_model_that_is_here_is_tried_without_the_hub(alone, empty_hub):
    real_model(alone.home)
    result = await alone("judge", HF_ENDPOINT=empty_hub)
    assert (result.code, "Downloading" in result.err) == (0, False), result.err
    assert "told a true claim from a false one" in result.out
    assert result.out.endswith(ON)


async def test_a_download_that_fails_names_the_ways_round_it(alone, empty_hub):
    result = await alone("judge", HF_ENDPOINT=empty_hub, XDG_CACHE_HOME=str(alone.home / "cache"))
    assert (result.code, "set HF_ENDPOINT to a mirror, or name a folder" in result.complaint) == (1, True), result.err


async def test_doctor_says_how_to_get_a_missing_model(alone):
    (alone.home / "copydesk.toml").write_text(ON + 'model = "nobody/nothing"')
    result = await alone("doctor")
    assert result.code == 1
    assert "FAIL  Judge: The judge's model, nobody/nothing, is not on this computer; run `copydesk judge`" in result.out
