"""report.html, as Chromium shows it."""
import gzip
import os
import subprocess
from html.parser import HTMLParser

import pytest

from appliance import PATIENCE

pytestmark = pytest.mark.any_engine


class Page(HTMLParser):
    """The tags, links and text that the page's script drew."""

    def __init__(self, run, profile):
        super().__init__()
        self.tags, self.links, self.texts, self.drawn = set(), set(), [], False
        quiet = ["--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
                 "--disable-component-update", "--disable-sync", "--host-resolver-rules=MAP * ~NOTFOUND"]
        command = ["chromium", "--headless", *quiet, *["--no-sandbox"] * (os.geteuid() == 0),
                   f"--user-data-dir={profile}", "--enable-logging=stderr", "--dump-dom",
                   (run.folder / "report.html").as_uri()]
        result = subprocess.run(command, check=True, capture_output=True, text=True, timeout=PATIENCE)
        assert ":CONSOLE" not in result.stderr
        self.feed(result.stdout)

    def handle_starttag(self, tag, attributes):
        self.drawn |= tag == "main"
        if self.drawn:
            self.tags.add(tag)
            self.links |= {value for name, value in attributes if name in ("href", "src")}

    def handle_endtag(self, tag):
        self.drawn &= tag != "main"

    def handle_data(self, data):
        if self.drawn:
            self.texts.append(data)


def test_the_page_shows_the_tree_the_files_and_the_connection(dropper_run, tmp_path):
    page = Page(dropper_run, tmp_path)
    for text in ["dropper.sh", "clean, 0 of 10", "└─ ", "/bin/sh stage/payload 'two words' -x", "/tmp/stage/part",
                 "192.0.2.10", "4444", "no answer", dropper_run.run["image"]["digest"]]:
        assert text in page.texts


def test_the_page_shows_members_diffs_actions_and_kept_files(appliance, tmp_path):
    script = appliance.script("echo '<b>' >>/etc/hosts; unshare -n true; tftp").read_bytes()
    page = Page(appliance.detonate(appliance.file("kit.gz", gzip.compress(script))), tmp_path / "profile")
    assert {"Members", "this one", "+<b>", "unshare net", "tftp", "Files, in dropped/", "ssdeep"} <= set(page.texts)


def test_hostile_text_stays_text(appliance, tmp_path):
    attack = "</script><!--<script><img src=x onerror=alert(1)>{{script}}"
    sample = appliance.script('echo "$1"; : >"<img src=y>"', name="<img src=z>\u202etxt.sh")
    page = Page(appliance.detonate(sample, "--", attack), tmp_path / "profile")
    assert not page.tags & {"img", "script"}
    assert page.links == {"#process-1"}
    assert {f"{attack}\n", "/tmp/<img src=y>", "<img src=z>\\xe2\\x80\\xaetxt.sh"} <= set(page.texts)
