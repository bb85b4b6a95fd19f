"""Real Chromium, with a watch on all that a page must never do."""

import asyncio
import shutil
from contextlib import asynccontextmanager, suppress

from axe_playwright_python.async_playwright import Axe
from playwright.async_api import async_playwright, expect

CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
_QUIET = ("--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update")
expect.set_options(timeout=30_000)


@asynccontextmanager
async def chromium():
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=CHROMIUM, args=_QUIET)
        yield browser
        await browser.close()


class Person:
    """One browser profile, on one desk."""

    def __init__(self, context, url):
        self.context, self.url, self.faults = context, url, []
        context.on("console", lambda said: said.type == "error" and self.faults.append(said.text))
        context.on("weberror", lambda thrown: self.faults.append(str(thrown.error)))
        context.on("dialog", lambda dialog: self.faults.append(f"dialog: {dialog.message}"))
        context.on("request", lambda sent: sent.url.startswith(url) or self.faults.append(f"request: {sent.url}"))

    async def opens(self, path="/"):
        page = await self.context.new_page()
        await page.goto(self.url + path)
        return page

    async def leave(self):
        """Chromium can lose the request to close a page that is loading. That page then ends with the browser."""
        with suppress(TimeoutError):
            await asyncio.wait_for(self.context.close(), 20)


async def press(page, name):
    await page.get_by_role("button", name=name, exact=True).click()


async def choose(page, name):
    await page.get_by_role("radio", name=name).check()


async def confirm(page, action):
    await choose(page, action)
    await page.locator("#confirm").click()


async def serious_barriers(page):
    """What axe-core rates serious or critical, in the light theme and the dark."""
    found = []
    for scheme in ("dark", "light"):
        await page.emulate_media(color_scheme=scheme)
        only = {"runOnly": ["color-contrast"]} if scheme == "dark" else {}
        # With `preload`, axe fetches the style sheets once more, which takes most of its time.
        report = await Axe().run(page, options={"resultTypes": ["violations"], "preload": False} | only)
        serious = (each for each in report.response["violations"] if each["impact"] in ("serious", "critical"))
        found += [(scheme, each["id"], node["html"][:120]) for each in serious for node in each["nodes"]]
    return found
