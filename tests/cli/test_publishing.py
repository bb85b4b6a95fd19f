from tests.support.publishing import bytes_of, in_a_while, picture, published, webhook_settings


async def test_a_draft_and_its_picture_go_out_and_are_verified_and_retracted(bench, site, copydesk):
    (bench.home / "cups.png").write_bytes(bytes_of(picture()))
    (bench.home / "tea.md").write_text("# Tea\n\nIt is hot.\n\n![Two cups](cups.png)\n")
    flags = ("--format", "hugo", "--to", "site", "--tag", "tea,leaf", "--yes", "--json")
    run = (await copydesk("submit", "tea.md", *flags)).json
    assert (run["status"], len(site.posts)) == ("done", 2)
    assert "site is still what was last approved" in (await copydesk("verify", "output/tea", "--live")).out
    assert "site" in (await copydesk("calendar")).out

    (bench.output / "tea/cups.png").write_bytes(b"Another")
    assert "cups.png was changed" in (await copydesk("verify", "output/tea")).complaint

    retraction = (await copydesk("retract", run["id"], "It is cold", "--json")).json
    assert (retraction["gate"]["kind"], len(site.posts)) == ("retract", 2)
    await copydesk("approve", retraction["id"], typed="yes\n")
    assert site.posts == []


async def test_yes_refuses_a_destination_that_the_command_did_not_name(bench, flow, copydesk):
    bench.configure(webhook_settings(flow) + '[profiles.default]\ndestinations = ["flow"]')
    result = await copydesk("write", "Tea", "--title", "Tea", "--yes")
    assert result.code != 0
    assert "flow" in result.err
    assert (flow.requests, bench.files()) == ([], [])


async def test_doctor_tries_each_destination_and_sends_nothing(bench, blog, site, copydesk):
    bench.configure(blog.settings() + site.settings)
    said = (await copydesk("doctor", BLOG_PASSWORD="wrong")).out
    assert "does not take the password" in said
    assert "would take a push to main" in said
    assert site.subjects == ["By hand"]


async def test_a_time_is_typed_in_the_computers_own_zone(bench, flow, copydesk):
    run, day = await published(bench, "flow", publish_at=in_a_while(days=2)), in_a_while(days=5)[:10]
    moved = (await copydesk("reschedule", run["id"], f"{day} 9pm", "--json", TZ="Asia/Shanghai")).json
    assert moved["gate"]["publish_at"] == f"{day}T13:00:00Z"
