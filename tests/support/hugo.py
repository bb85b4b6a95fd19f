"""Real Hugo, with its default settings and a template that holds only a page's title and content."""

import re
import shutil
import subprocess

from tests.support.visible import in_html

HUGO = shutil.which("hugo")


def version():
    said = subprocess.run([HUGO, "version"], capture_output=True, text=True, check=True).stdout
    return tuple(map(int, re.search(r"v(\d+)\.(\d+)", said).groups()))


def built(pages, site):
    """Each page as HTML, from one build."""
    (site / "content").mkdir(parents=True)
    (site / "layouts/_default").mkdir(parents=True)
    (site / "config.toml").write_text('baseURL = "https://example.com/"\n')
    (site / "layouts/_default/single.html").write_text("<h1>{{ .Title }}</h1>\n{{ .Content }}")
    for number, page in enumerate(pages):
        (site / f"content/{number}.md").write_bytes(page)
    command = [HUGO, "--source", site, "--cacheDir", site / "cache", "--buildFuture"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    return [(site / f"public/{number}/index.html").read_text(encoding="utf-8") for number in range(len(pages))]


def agrees(page, at_the_gate, findings):
    """Line for line, or word for word where a finding says that Hugo joins lines."""
    shown = in_html(page)
    if any(found.code == "format.break" for found in findings):
        return " ".join(shown).split() == " ".join(at_the_gate).replace("⏎", "").split()
    return shown == at_the_gate
