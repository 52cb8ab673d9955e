"""Chromium, with no network."""
import base64
import json
import os
import subprocess
from html.parser import HTMLParser
from pathlib import Path

from appliance import PATIENCE, wait_until

QUIET = ["--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
         "--disable-component-update", "--disable-sync",
         "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
         "--no-proxy-server", "--disable-features=IsolateSandboxedIframes"]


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

    def __init__(self, url, profile):
        self.process = subprocess.Popen(
            ["timeout", str(PATIENCE), "sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >&2', "sh",
             *command(profile, "--remote-debugging-pipe", "--window-size=1280,800")],
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
        self.session = {}
        target = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", flatten=True, **target)
        self.call("Page.navigate", url=url)
        while not self.evaluate("document.querySelector('section, form') !== null"):
            assert self.process.poll() is None

    def call(self, method, **parameters):
        self.process.stdin.write(json.dumps({"id": 1, "method": method, "params": parameters, **self.session}).encode())
        self.process.stdin.write(b"\0")
        self.process.stdin.flush()
        while "id" not in (answer := json.loads(b"".join(iter(lambda: self.process.stdout.read(1) or b"\0", b"\0")))):
            pass
        return answer.get("result", {})

    def evaluate(self, expression):
        answer = self.call("Runtime.evaluate", expression=expression, returnByValue=True)
        assert "exceptionDetails" not in answer, answer
        return answer.get("result", {}).get("value")

    def press(self, key):
        codes = {"Enter": 13, "Tab": 9, "Escape": 27, " ": 32, "/": 191}
        text = "\r" if key == "Enter" else key if len(key) == 1 else ""
        self.call("Input.dispatchKeyEvent", type="keyDown", key=key, text=text, windowsVirtualKeyCode=codes[key])
        self.call("Input.dispatchKeyEvent", type="keyUp", key=key, windowsVirtualKeyCode=codes[key])

    def reach(self, label):
        """Presses Tab until a control that has this label has the focus."""
        for _ in range(200):
            self.press("Tab")
            if self.evaluate("(e => e === document.body ? '' : (e.labels?.[0] ?? e).innerText)(document.activeElement)"
                             ).startswith(label):
                return
        raise AssertionError(f"the keyboard does not reach {label}")

    def use(self, label):
        self.reach(label)
        self.press("Enter")

    def see(self, *texts):
        wait_until(lambda: all(text in self.text() for text in texts))

    def text(self):
        return self.evaluate("document.body?.innerText ?? ''")

    def see_in_frame(self, text):
        wait_until(lambda: text in (self.in_frame("document.querySelector('main')?.textContent") or ""))

    def sign_in(self, token):
        """It also says yes to every question from then on."""
        self.see("Token")
        self.evaluate("window.confirm = () => true")
        self.call("Input.insertText", text=token)
        self.press("Enter")
        self.see("Sign out")

    def go(self, path, *texts):
        self.evaluate("document.querySelector('main').replaceChildren();"
                      f"history.pushState(null, '', '#{path}'); dispatchEvent(new Event('hashchange'))")
        self.see(*texts)

    def reload(self):
        self.evaluate("window.stale = true; location.reload()")
        wait_until(lambda: self.call("Runtime.evaluate", expression="!window.stale && !!document.querySelector('h1')")
                   .get("result", {}).get("value"))
        self.evaluate("window.confirm = () => true")

    def click(self, label):
        """Clicks the last control that starts with this text, which is a dialog's if one is open."""
        self.evaluate("(each => (each.focus({preventScroll: true}), each.click()))("
                      "[...document.querySelectorAll('a, button, summary')]"
                      f".findLast((each) => each.textContent.startsWith({json.dumps(label)})))")

    def value(self, name):
        return self.evaluate(f"document.querySelector('main [name={name}]').value")

    def set(self, name, value):
        self.evaluate(f"(each => (each.value = {json.dumps(value)}, "
                      "each.dispatchEvent(new Event('input', {bubbles: true}))))"
                      f"(document.querySelector('main [name={name}]'))")

    def drop(self, *paths):
        for kind in "dragEnter", "dragOver", "drop":
            self.call("Input.dispatchDragEvent", type=kind, x=640, y=100,
                      data={"items": [], "files": [str(path) for path in paths], "dragOperationsMask": 1})

    def choose(self, label, path):
        """Gives a file to the chooser whose label starts with this text."""
        found = self.call("Runtime.evaluate", expression="[...document.querySelectorAll('label')]"
                          f".find((each) => each.textContent.startsWith({json.dumps(label)})).control")
        self.call("DOM.setFileInputFiles", files=[str(path)], objectId=found["result"]["objectId"])

    def look(self, name, *texts):
        """Waits for the texts. With SCREENSHOTS set to a folder, also saves the page wide, narrow and printed."""
        self.see(*texts)
        if not (folder := os.environ.get("SCREENSHOTS")):
            return
        Path(folder, f"{name}.png").write_bytes(base64.b64decode(self.call("Page.captureScreenshot")["data"]))
        Path(folder, f"{name}.pdf").write_bytes(base64.b64decode(self.call("Page.printToPDF")["data"]))
        self.call("Emulation.setDeviceMetricsOverride", width=390, height=800, deviceScaleFactor=1, mobile=False)
        Path(folder, f"{name}-narrow.png").write_bytes(base64.b64decode(self.call("Page.captureScreenshot")["data"]))
        self.call("Emulation.clearDeviceMetricsOverride")

    def in_frame(self, expression):
        """Evaluates it in the page's one frame. None until that has begun to load."""
        for frame in self.call("Page.getFrameTree")["frameTree"].get("childFrames", []):
            world = self.call("Page.createIsolatedWorld", frameId=frame["frame"]["id"]).get("executionContextId")
            answer = self.call("Runtime.evaluate", expression=expression, contextId=world, returnByValue=True)
            return answer.get("result", {}).get("value")

    def close(self):
        self.process.terminate()
        self.process.communicate()
