"""Drafts, pictures, a repository and a webhook, for tests of what is published."""

import base64
import io
import random
import subprocess
from datetime import UTC, datetime, timedelta

from PIL import Image

from tests.support.waiting import until

SECRET = "whsec_" + base64.b64encode(b"a secret of the tests, 32 bytes!").decode()
BODY = """Green tea wants cool water, and black tea wants it hot.

![Two cups](cups.png)

## How long

For 3 minutes.
"""


def picture(name="cups.png", size=(64, 48), colour="teal", *, noisy=False):
    image = Image.new("RGB", size, colour)
    if noisy:  # So that it does not compress.
        image.frombytes(random.Random(1).randbytes(size[0] * size[1] * 3))
    image.save(saved := io.BytesIO(), Image.registered_extensions()["." + name.rpartition(".")[2].lower()])
    return {"name": name, "base64": base64.b64encode(saved.getvalue()).decode()}


def bytes_of(upload):
    return base64.b64decode(upload["base64"])


async def brought(bench, title="Tea", body=BODY, **fields):
    pictures = [picture()] if "cups.png" in body else []
    return await bench.at_write(
        **{"brief": "", "title": None, "draft": f"# {title}\n\n{body}", "pictures": pictures} | fields
    )


async def published(bench, *destinations, **fields):
    return await bench.answer(await brought(bench, destinations=destinations, **fields), "approve")


async def followed(bench, run, route, **fields):
    """The run that comes of a correction, a retraction or an adaptation, once it rests."""
    reason = {} if route == "adapt" else {"reason": "The time was wrong"}
    response = await bench.http.post(f"/v1/runs/{run['id']}/{route}", json=reason | {"approver": "bo"} | fields)
    assert response.status_code == 201, response.text
    return await bench.rested(response.json())


async def edited(bench, run, old, new):
    return await bench.answer(run, "edit", content=run["gate"]["content"].replace(old, new))


def codes(run):
    return [found["code"] for found in run["gate"]["findings"]]


def states(run):
    return {delivery["destination"]: delivery["state"] for delivery in run["deliveries"]}


def in_a_while(**span):
    return (datetime.now(UTC) + timedelta(**span)).isoformat()


async def has_come(moment):
    await until(lambda: datetime.now(UTC) > datetime.fromisoformat(moment))


def webhook_settings(service, name="flow", path="/hook"):
    return f'[destinations.{name}]\nkind = "webhook"\nurl = "http://{service.host}{path}"\nsecret_env = "FLOW_SECRET"\n'


class Repository:
    """A site's work tree, with one commit on its main branch."""

    def __init__(self, folder):
        self.folder = folder
        (folder / "layouts/_default").mkdir(parents=True)
        (folder / "config.toml").write_text('baseURL = "https://example.com/"\n')
        (folder / "layouts/_default/single.html").write_text("<h1>{{ .Title }}</h1>{{ .Params.tags }}{{ .Content }}")
        self.git("init", "--initial-branch=main")
        self.commit()
        self.settings = f'[destinations.site]\nkind = "git"\nrepository = "{folder.as_posix()}"\n'

    def git(self, *arguments):
        command = ["git", "-c", "user.name=An engineer", "-c", "user.email=site@example.com", *arguments]
        return subprocess.run(command, cwd=self.folder, check=True, capture_output=True, text=True).stdout

    def commit(self):
        self.git("add", "--all")
        self.git("commit", "--message", "By hand")

    @property
    def subjects(self):
        return self.git("log", "--format=%s").splitlines()

    @property
    def posts(self):
        return self.git("-c", "core.quotePath=false", "ls-tree", "-r", "--name-only", "main", "content").splitlines()
