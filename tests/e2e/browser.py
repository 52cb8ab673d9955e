"""Chromium, with no network."""
import json
import os
import subprocess
from html.parser import HTMLParser

from appliance import PATIENCE

QUIET = ["--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
         "--disable-component-update", "--disable-sync", "--host-resolver-rules=MAP * ~NOTFOUND"]


def command(profile, *arguments):
    return ["chromium", "--headless", *QUIET, *["--no-sandbox"] * (os.geteuid() == 0), f"--user-data-dir={profile}",
            *arguments]


class Page(HTMLParser):
    """The tags, links and text that a page's script drew."""

    def __init__(self, path, profile):
        super().__init__()
        self.tags, self.links, self.texts, self.drawn = set(), set(), [], False
        result = subprocess.run(command(profile, "--enable-logging=stderr", "--dump-dom", path.as_uri()), check=True,
                                capture_output=True, text=True, timeout=PATIENCE)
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


class Tab:
    """A page that can be used, over the DevTools protocol on descriptors 3 and 4."""

    def __init__(self, path, profile):
        self.process = subprocess.Popen(
            ["timeout", str(PATIENCE), "sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >&2', "sh",
             *command(profile, "--remote-debugging-pipe", "--window-size=1280,800")],
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
        self.session = {}
        target = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", flatten=True, **target)
        self.call("Page.navigate", url=path.as_uri())
        while not self.evaluate("document.querySelector('section') !== null"):
            assert self.process.poll() is None

    def call(self, method, **parameters):
        self.process.stdin.write(json.dumps({"id": 1, "method": method, "params": parameters, **self.session}).encode())
        self.process.stdin.write(b"\0")
        self.process.stdin.flush()
        while "id" not in (answer := json.loads(b"".join(iter(lambda: self.process.stdout.read(1) or b"\0", b"\0")))):
            pass
        return answer["result"]

    def evaluate(self, expression):
        answer = self.call("Runtime.evaluate", expression=expression, returnByValue=True)
        assert "exceptionDetails" not in answer, answer
        return answer["result"].get("value")

    def close(self):
        self.process.terminate()
        self.process.communicate()
