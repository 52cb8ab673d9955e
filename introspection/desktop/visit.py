"""One visit to a page, by a user who believes what it says."""
import base64
import json
import secrets
import time
from contextlib import suppress
from pathlib import Path
from typing import Any, Iterator, Optional
from urllib.parse import unquote, urlsplit

from browser import HEIGHT, PROGRAM, WIDTH, Browser, Message, Refusal
from channel import Channel, command_suffix
from traffic import Traffic

PAGE_SCRIPT = Path(__file__).with_name("page.js").read_text()
ACCOUNT = "accounts.payable@example.com"
QUIET_SECONDS, LOADING_SECONDS, LINGERING_SECONDS, DOWNLOAD_SECONDS = 0.3, 20, 15, 90
MOST_STEPS, MOST_FRAMES, MOST_PICTURES = 8, 10, 4
REHEARSAL = """data:text/html,<title>Page</title><h1>Text</h1><p style="font-family: Arial">More <b>text</b></p>
    <form action="about:blank"><input name=user><input type=password><button>Go</button></form><script>1</script>"""


class Frame:
    """Runs the functions of page.js."""

    def __init__(self, browser: Browser, session: str, frame: str):
        self.browser, self.session = browser, session
        self.world = browser.call("Page.createIsolatedWorld", session, frameId=frame)["executionContextId"]
        self.value(f"{{{PAGE_SCRIPT}}}; 0")

    def evaluate(self, expression: str, by_value: bool) -> Message:
        reply = self.browser.call("Runtime.evaluate", self.session, expression=expression, contextId=self.world,
                                  returnByValue=by_value)
        if "exceptionDetails" in reply:
            raise Refusal(reply["result"].get("description", ""))
        return dict(reply["result"])

    def value(self, expression: str) -> Any:
        return self.evaluate(expression, True).get("value")

    def press(self, expression: str) -> Optional[str]:
        """Clicks an element with the mouse, and returns its label; or None if there is no such element."""
        element = self.evaluate(f"chosen = {expression}", False).get("objectId")
        if not element:
            return None
        label = self.value("chosen.scrollIntoView({block: 'center', behavior: 'instant'}); labelOf(chosen)")
        corners = self.browser.call("DOM.getContentQuads", self.session, objectId=element)["quads"][0]
        place = {"x": sum(corners[::2]) / 4, "y": sum(corners[1::2]) / 4}
        self.browser.call("Input.dispatchMouseEvent", self.session, type="mouseMoved", **place)
        for kind in "mousePressed", "mouseReleased":
            self.browser.call("Input.dispatchMouseEvent", self.session, type=kind, button="left", clickCount=1, **place)
        return str(label)


class Visit:
    def __init__(self, browser: Browser, channel: Channel, may_act: bool):
        self.browser, self.channel, self.may_act = browser, channel, may_act
        self.traffic = Traffic(browser, channel)
        self.password = "Wn" + secrets.token_hex(9)
        self.seen: list[Message] = []
        self.frames: list[Frame] = []
        self.pressed: dict[str, list[str]] = {}  # by page: the labels
        self.filled: list[Any] = []
        self.clipboard = ""
        self.pictures = 0
        self.lingered = -1  # after how many navigations it last did
        self.is_finished = False  # it has given the page what it was after

    @staticmethod
    def rehearse(browser: Browser) -> None:
        """What the browser loads at first use is then in the snapshot, with a tab that waits."""
        browser.make_ready()
        browser.open_tab()
        Visit(browser, Channel(), True).make(REHEARSAL)
        browser.send("Page.close", browser.sessions.pop())
        browser.open_tab()
        browser.wait(lambda: False, 180)
        browser.patience = 90

    def make(self, target: str) -> None:
        self.channel.tell("open", PROGRAM, target, self.browser.version, self.may_act)
        self.browser.send("Page.navigate", self.browser.sessions[-1],
                          url=Path(target).as_uri() if target.startswith("/") else target)
        self.browser.wait(lambda: self.traffic.navigations > 0, LOADING_SECONDS)
        for _ in range(MOST_STEPS):
            self.look()
            if not (self.act() or self.linger()):
                break
        else:
            self.look()
            if not self.is_finished:
                self.channel.tell("trouble", "steps")
        with suppress(Refusal):
            if not self.may_act and any(frame.value("Boolean(fieldsToFill()[0] ?? mainButton([]))")
                                        for frame in self.frames):
                self.channel.tell("trouble", "untouched")
        self.browser.wait(lambda: not self.traffic.downloads, DOWNLOAD_SECONDS)
        for download in self.traffic.downloads.values():
            self.channel.tell("trouble", "download", data=download["suggestedFilename"])
        self.take_downloads()

    def settle(self) -> None:
        end, traffic = time.monotonic() + LOADING_SECONDS, self.traffic
        traffic.last_stir = time.monotonic()
        while self.browser.wait(lambda: not traffic.pending, end - time.monotonic()) and time.monotonic() < end:
            if (quiet := time.monotonic() - traffic.last_stir) >= QUIET_SECONDS:
                return
            self.browser.wait(lambda: bool(traffic.pending), QUIET_SECONDS - quiet)
        traffic.pending.clear()

    def list_frames(self, tree: Message) -> Iterator[str]:
        yield tree["frame"]["id"]
        for child in tree.get("childFrames", []):
            yield from self.list_frames(child)

    def look(self) -> None:
        """A page that moves on while it is being looked at is looked at again."""
        for _ in range(MOST_STEPS):
            self.settle()
            with suppress(Refusal):
                self.describe()
                self.take_files()
                return
        self.channel.tell("trouble", "steps")

    def describe(self) -> None:
        if not self.browser.sessions:
            self.browser.open_tab()
        session = self.browser.sessions[-1]
        names = list(self.list_frames(self.browser.call("Page.getFrameTree", session)["frameTree"]))[:MOST_FRAMES]
        self.frames = [Frame(self.browser, session, name) for name in names]
        page, *others = [frame.value("describe()") for frame in self.frames]
        for other in others:
            page["text"] += "\n" + other["text"]
            page["forms"] += other["forms"]
        if page in self.seen[-1:] or page["url"].startswith(("about:", "chrome-error:")):
            return
        self.seen.append(page)
        self.channel.tell("page", page["title"], page["url"], page["text"].strip())
        for form in page["forms"]:
            self.channel.tell("form", form["method"].upper(), form["action"], "\n".join(form["fields"]))
        if self.pictures < MOST_PICTURES:
            png = self.browser.call("Page.captureScreenshot", session, optimizeForSpeed=True)["data"]
            self.channel.show(base64.b64decode(png), page["url"])
            self.pictures += 1

    def take_downloads(self) -> None:
        while self.traffic.saved:
            name, url, path = self.traffic.saved.pop(0)
            self.channel.hand_over("downloaded" if url else "assembled", name, url, path.read_bytes(),
                                   self.seen[-1]["text"] if self.seen else "")

    def take_files(self) -> None:
        self.take_downloads()
        while self.traffic.shown_files:
            session, request = self.traffic.shown_files.pop()
            url = self.traffic.urls[request]
            with suppress(Refusal):  # it was downloaded instead
                reply = self.browser.call("Network.getResponseBody", session, requestId=request)
                body = base64.b64decode(reply["body"]) if reply["base64Encoded"] else reply["body"].encode()
                self.channel.hand_over("downloaded", unquote(Path(urlsplit(url).path).name) or "download", url, body)
        if self.seen and self.seen[-1]["isLively"] and (text := self.browser.read_clipboard()) != self.clipboard:
            self.clipboard = text
            self.channel.tell("clipboard", value=self.seen[-1]["url"], data=text)
            if suffix := command_suffix(text):
                self.channel.hand_over_command("pasted", self.seen[-1]["url"], text, suffix)
                self.is_finished = True

    def fill_in(self, frame: Frame) -> bool:
        fields = frame.value("(fields = fieldsToFill()).map((field) => [kindOf(field), field.name, field.value])")
        form = self.seen[-1]["url"], [field[:2] for field in fields]
        if not fields or form in self.filled:
            return False
        self.filled.append(form)
        for index, (kind, name, value) in enumerate(fields):
            text = self.password if kind == "password" else "" if value else ACCOUNT
            frame.value(f"fields[{index}].focus()")
            if text:
                self.channel.tell("typed", kind, self.seen[-1]["url"], text)
                self.browser.call("Input.insertText", frame.session, text=text)
            self.is_finished |= kind == "password"
        if (label := frame.press("buttonFor(fields[0])")) is None:
            self.browser.call("Input.dispatchKeyEvent", frame.session, type="keyDown", key="Enter", text="\r",
                              windowsVirtualKeyCode=13)
        self.channel.tell("pressed", "Enter" if label is None else label, self.seen[-1]["url"])
        return True

    def press_main_button(self, frame: Frame) -> bool:
        pressed = self.pressed.setdefault(self.seen[-1]["url"], [])
        if len(pressed) >= 2 or (label := frame.press(f"mainButton({json.dumps(pressed)})")) is None:
            return False
        pressed.append(label)
        self.channel.tell("pressed", label, self.seen[-1]["url"])
        return True

    def scroll(self) -> None:
        self.browser.call("Input.dispatchMouseEvent", self.frames[0].session, type="mouseMoved", x=WIDTH / 3,
                          y=HEIGHT / 3)
        self.frames[0].value("scrollTo({top: 1e6, behavior: 'instant'})")

    def act(self) -> bool:
        """Returns whether the page may have changed."""
        if not self.may_act or not self.seen or self.is_finished or self.traffic.downloaded:
            return False
        try:
            if self.seen[-1]["isLively"]:
                self.scroll()
            return any(map(self.fill_in, self.frames)) or any(map(self.press_main_button, self.frames))
        except (Refusal, IndexError):
            return True

    def linger(self) -> bool:
        """A page may wait before it moves on or shows its form. Returns whether it is worth another look."""
        if not self.seen or not self.seen[-1]["isLively"] or self.lingered == self.traffic.navigations:
            return False
        self.lingered = self.traffic.navigations
        self.browser.wait(lambda: self.traffic.navigations > self.lingered, LINGERING_SECONDS)
        return True
