"""Passes on what the browser says of a visit's requests, navigations, dialogues and downloads."""
import base64
import time
from pathlib import Path

from browser import Browser, Message
from channel import LARGEST_FILE_BYTES, Channel

MOST_EVENTS = 5000
CAUSES = {"metaTagRefresh": "refresh", "httpHeaderRefresh": "refresh", "scriptInitiated": "script", "reload": "script",
          "anchorClick": "link", "formSubmissionGet": "form", "formSubmissionPost": "form"}
PAGE_TYPES = ("text/html", "application/xhtml+xml", "image/svg+xml")


def is_remote(url: str) -> bool:
    return not url.startswith(("data:", "blob:", "about:", "chrome"))


def body_of(request: Message) -> str:
    parts = (base64.b64decode(entry.get("bytes", "")) for entry in request.get("postDataEntries", []))
    return b"".join(parts).decode(errors="replace")


class Traffic:
    """Each method that is named for an event of the protocol takes that event."""

    def __init__(self, browser: Browser, channel: Channel):
        self.browser, self.channel = browser, channel
        self.urls: dict[str, str] = {}  # by request
        self.pending: set[str] = set()  # requests, loading frames and downloads
        self.posts: set[str] = set()  # requests; what answers one is no file
        self.subframes: set[str] = set()
        self.causes: dict[str, str] = {}  # by frame: why it is about to navigate
        self.downloads: dict[str, Message] = {}
        self.shown_files: list[tuple[str, str]] = []  # a session and a request: files that it showed like a page
        self.saved: list[tuple[str, str, Path]] = []  # finished downloads: a name, a URL or none, and the file
        self.navigations = self.downloaded = self.events = 0
        self.last_stir = time.monotonic()
        browser.listener = self.take

    def take(self, method: str, details: Message, session: str) -> None:
        if handler := getattr(self, "on_" + method.split(".")[1], None):
            self.last_stir = time.monotonic()
            handler(details | {"session": session})

    def tell(self, op: str, name: str = "", value: str = "", data: str = "", status: int = 0) -> None:
        self.events += 1
        if self.events < MOST_EVENTS:
            self.channel.tell(op, name, value, data, status)
        elif self.events == MOST_EVENTS:
            self.channel.tell("trouble", "flood")

    def is_page(self, details: Message) -> bool:
        return details.get("type") == "Document" and details.get("frameId") not in self.subframes

    def on_frameAttached(self, details: Message) -> None:
        self.subframes.add(details["frameId"])

    def on_frameStartedLoading(self, details: Message) -> None:
        self.pending.add(details["frameId"])

    def on_frameStoppedLoading(self, details: Message) -> None:
        self.pending.discard(details["frameId"])

    on_frameDetached = on_frameStoppedLoading

    def on_frameRequestedNavigation(self, details: Message) -> None:
        self.causes[details["frameId"]] = CAUSES.get(details["reason"], "script")
        if not details["url"].startswith(("http:", "https:", "file:", "javascript:")) and is_remote(details["url"]):
            self.tell("trouble", "handler", details["url"])

    def on_frameNavigated(self, details: Message) -> None:
        frame = details["frame"]
        if "parentId" not in frame and frame["url"].startswith(("blob:", "data:")):
            self.navigations += 1
            self.tell("navigation", "script", frame["url"][:200])

    def on_windowOpen(self, details: Message) -> None:
        if details["url"].startswith(("http:", "https:")):
            self.tell("window", value=details["url"])

    def on_requestWillBeSent(self, details: Message) -> None:
        request, redirect = details["request"], details.get("redirectResponse")
        if not is_remote(request["url"]):
            return
        if redirect:
            self.tell("response", value=redirect["url"], status=redirect["status"])
        if self.is_page(details):
            cause = self.causes.pop(details["frameId"], "window" if self.navigations else "start")
            self.navigations += 1
            self.tell("navigation", "redirect" if redirect else cause, request["url"])
        self.urls[details["requestId"]] = request["url"]
        self.pending.add(details["requestId"])
        (self.posts.discard if request["method"] == "GET" else self.posts.add)(details["requestId"])
        self.tell("request", f"{request['method']} {details.get('type', 'Other').lower()}", request["url"],
                  body_of(request))

    def on_responseReceived(self, details: Message) -> None:
        response = details["response"]
        if details["requestId"] in self.urls:
            self.tell("response", response["mimeType"], response["url"], status=response["status"])
            is_file = response["mimeType"] not in PAGE_TYPES and response["status"] == 200
            if is_file and self.is_page(details) and details["requestId"] not in self.posts:
                self.shown_files.append((details["session"], details["requestId"]))

    def on_loadingFinished(self, details: Message) -> None:
        self.pending.discard(details["requestId"])

    def on_loadingFailed(self, details: Message) -> None:
        self.pending.discard(details["requestId"])
        if details["requestId"] in self.urls and not details.get("canceled"):
            self.tell("response", value=self.urls[details["requestId"]],
                      data=details["errorText"].removeprefix("net::") or details.get("blockedReason", "failed"))

    def on_webSocketCreated(self, details: Message) -> None:
        self.urls[details["requestId"]] = details["url"]
        self.tell("request", "GET websocket", details["url"])

    def on_webSocketFrameSent(self, details: Message) -> None:
        self.tell("request", "SEND websocket", self.urls.get(details["requestId"], ""),
                  details["response"]["payloadData"])

    def on_javascriptDialogOpening(self, details: Message) -> None:
        self.tell("dialogue", details["type"], details["url"], details["message"])
        self.browser.send("Page.handleJavaScriptDialog", details["session"], accept=True)

    def on_targetCrashed(self, details: Message) -> None:
        raise EOFError("the page crashed its tab")

    def on_downloadWillBegin(self, details: Message) -> None:
        self.downloads[details["guid"]] = details
        self.pending.add(details["guid"])

    def on_downloadProgress(self, details: Message) -> None:
        is_large = details["receivedBytes"] > LARGEST_FILE_BYTES
        if (details["state"] == "inProgress" and not is_large) or details["guid"] not in self.downloads:
            return
        download = self.downloads.pop(details["guid"])
        name, url = download["suggestedFilename"], download["url"] if is_remote(download["url"]) else ""
        self.pending.discard(details["guid"])
        self.downloaded += 1
        if details["state"] == "completed":
            self.saved.append((name, url, self.browser.downloads / details["guid"]))
        else:
            self.browser.send("Browser.cancelDownload", guid=details["guid"])
            self.tell("trouble", "large" if is_large else "download", url, name)
