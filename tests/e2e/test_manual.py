"""The walkthrough's commands print what it says, and the manual's links and paths exist."""
import base64
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from appliance import DETONATOR, PATIENCE, ROOT, SOURCES
from browser import Tab

pytestmark = pytest.mark.any_engine
PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]


def steps():
    """Each command, with any here-document, and the lines that it is said to print."""
    for block in re.findall(r"```console\n(.*?)```", (ROOT / "docs/walkthrough.md").read_text(), re.DOTALL):
        for step in re.split(r"^\$ ", block, flags=re.MULTILINE)[1:]:
            command, printed = re.fullmatch(r"([^\n]*<<'END'\n.*?\nEND|[^\n]*)\n(.*)", step, re.DOTALL).groups()
            yield command, printed.splitlines()


def test_the_walkthrough(appliance):
    shutil.copy(SOURCES / "miner-dropper.sh", appliance.scratch)
    environment = {**appliance.environment, "PATH": f"{DETONATOR.parent}:{os.environ['PATH']}"}
    assert len(list(steps())) >= 10
    for command, printed in steps():
        result = subprocess.run(["sh", "-c", command], cwd=appliance.scratch, env=environment, capture_output=True,
                                text=True, timeout=PATIENCE)
        assert result.returncode == (1 if " diff " in command else 0), result.stderr
        rest = result.stdout
        for piece in (piece.rstrip() for line in printed for piece in line.split("...")):
            assert piece in rest, (command, result.stdout)
            rest = rest[rest.index(piece) + len(piece):]
        if "--out first" in command and (folder := os.environ.get("SCREENSHOTS")):
            take_pictures(appliance.scratch, Path(folder))


def take_pictures(scratch, folder):
    tab = Tab((scratch / "first/report.html").as_uri(), scratch / "profile")
    tab.call("Emulation.setDeviceMetricsOverride", width=1200, height=700, deviceScaleFactor=1, mobile=False)
    box = tab.evaluate("document.getElementById('processes').getBoundingClientRect().toJSON()")
    clip = {"x": box["x"], "y": box["y"], "width": box["width"], "height": box["height"], "scale": 1}
    for name, options in ("report", {}), ("processes", {"clip": clip, "captureBeyondViewport": True}):
        (folder / f"{name}.png").write_bytes(base64.b64decode(tab.call("Page.captureScreenshot", **options)["data"]))
    tab.close()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for name, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / name if name else page
        assert target.exists(), name
        headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE) if anchor else []
        assert not anchor or anchor in [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings]


def test_the_guide_names_real_files():
    paths = re.findall(r"`((?:capture|common|detonator|images|introspection|reports|tests|vmm)/[^` ]*)`",
                       (ROOT / "docs/contributing.md").read_text())
    assert paths and [path for path in paths if not (ROOT / path).exists()] == []
