"""Starts Chromium, and speaks the DevTools protocol with it over two pipes, which no page can reach."""
import json
import os
import select
import subprocess
import time
from pathlib import Path
from typing import Any, Callable

Message = dict[str, Any]

PROGRAM = "/usr/lib/chromium/chromium"
WIDTH, HEIGHT = 1024, 768
NOWHERE = "http://0.0.0.0:1"  # a port that Chromium refuses by itself
# The guest is the sandbox. Frames share their page's process, which is cheaper, and lets one session see them all.
OPTIONS = f"""
    --headless --remote-debugging-pipe --no-sandbox --disable-gpu --in-process-gpu --disable-software-rasterizer
    --no-first-run --no-default-browser-check --disable-background-networking --disable-component-update --disable-sync
    --disable-default-apps --disable-extensions --disable-component-extensions-with-background-pages
    --disable-domain-reliability --disable-breakpad --disable-crash-reporter --disable-hang-monitor --no-pings
    --disable-quic --disable-popup-blocking --ignore-certificate-errors --password-store=basic --mute-audio
    --disable-site-isolation-trials --disable-blink-features=AutomationControlled --disable-smooth-scrolling
    --disable-field-trial-config --disable-notifications --disable-back-forward-cache --force-prefers-reduced-motion
    --gaia-url={NOWHERE} --gcm-checkin-url={NOWHERE} --component-updater=url-source={NOWHERE}
    --enable-features=NetworkServiceInProcess2 --screen-info={{1920x1080}}
""".split()
FEATURES_OFF = """
    AutofillServerCommunication CertificateTransparencyComponentUpdater DnsOverHttps HttpsUpgrades MediaRouter
    HttpsFirstBalancedModeAutoEnable InsecureDownloadWarnings InsecureFormSubmissionInterstitial IsolateSandboxedIframes
    NetworkTimeServiceQuerying OptimizationHints OptimizationGuideModelDownloading PasswordLeakDetection PaintHolding
    PreconnectToSearch ProactivelySwapBrowsingInstance RenderDocument SpareRendererForSitePerProcess Translate
    UseDnsHttpsSvcb AimEnabled AimServerEligibilityEnabled WebUIOmniboxPopup WebUIOmniboxAimPopup InitialWebUI
""".split()
PREFERENCES = {"safebrowsing": {"enabled": False}, "alternate_error_pages": {"enabled": False},
               "credentials_enable_service": False, "net": {"network_prediction_options": 2},
               "plugins": {"always_open_pdf_externally": True}, "signin": {"allowed_on_next_startup": False},
               "default_search_provider": {"enabled": False}, "spellcheck": {"dictionaries": []},
               "browser": {"enable_spellchecking": False},
               "profile": {"default_content_setting_values": {"automatic_downloads": 1}}}


class Refusal(Exception):
    """The browser did not carry out a command, as when the page that it was about has gone."""


class Browser:
    def __init__(self, folder: Path):
        self.downloads = folder / "downloads"
        self.downloads.mkdir()
        (folder / "chromium/Default").mkdir(parents=True)
        (folder / "chromium/Default/Preferences").write_text(json.dumps(PREFERENCES))
        commands, self.writer = os.pipe()
        self.reader, replies = os.pipe()
        self.process = subprocess.Popen(
            ["/bin/sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null', "sh", PROGRAM, *OPTIONS,
             "--disable-features=" + ",".join(FEATURES_OFF), f"--user-data-dir={folder}/chromium", "about:blank"],
            stdin=commands, stdout=replies, stderr=subprocess.DEVNULL)
        os.close(commands)
        os.close(replies)
        self.unread = bytearray()
        self.last_id = 0
        self.replies: dict[int, Message] = {}
        self.listener: Callable[[str, Message, str], None] = lambda method, details, session: None
        self.sessions: list[str] = []  # of the tabs, the oldest first
        self.version = ""
        self.tab = ""
        self.patience = 600  # seconds for an answer; the first use of anything is slow

    def send(self, method: str, session: str = "", /, **details: Any) -> int:
        self.last_id += 1
        message = {"id": self.last_id, "method": method, "params": details} | ({"sessionId": session} if session
                                                                               else {})
        os.write(self.writer, json.dumps(message).encode() + b"\0")
        return self.last_id

    def call(self, method: str, session: str = "", /, **details: Any) -> Message:
        number = self.send(method, session, **details)
        if not self.wait(lambda: number in self.replies, self.patience):
            raise TimeoutError("the page kept the browser busy")
        reply = self.replies.pop(number)
        if "error" in reply:
            raise Refusal(reply["error"]["message"])
        return dict(reply["result"])

    def wait(self, is_over: Callable[[], bool], seconds: float) -> bool:
        """Takes messages until the condition holds, and returns whether it does."""
        end = time.monotonic() + seconds
        while not is_over():
            if (length := self.unread.find(0)) >= 0:
                message = json.loads(self.unread[:length])
                del self.unread[:length + 1]
                self.take(message)
            elif time.monotonic() >= end:
                return False
            elif select.select([self.reader], [], [], max(0, end - time.monotonic()))[0]:
                if not (block := os.read(self.reader, 1 << 20)):
                    raise EOFError("the browser crashed")
                self.unread += block
        return True

    def take(self, message: Message) -> None:
        details = message.get("params", {})
        if "id" in message:
            self.replies[message["id"]] = message
            return
        if message["method"] == "Target.attachedToTarget":
            self.equip(details["sessionId"], details["targetInfo"]["type"])
        elif message["method"] == "Target.detachedFromTarget" and details["sessionId"] in self.sessions:
            self.sessions.remove(details["sessionId"])
        self.listener(message["method"], details, message.get("sessionId", ""))

    def equip(self, session: str, kind: str) -> None:
        """Each tab and worker is held until this is done. Lures are made for Windows, so the browser claims that."""
        major = self.version.split(".")[0]
        brands = [{"brand": name, "version": major} for name in ("Google Chrome", "Chromium")]
        self.send("Network.enable", session, maxPostDataSize=32768)
        self.send("Network.setUserAgentOverride", session, platform="Win32", acceptLanguage="en-US,en",
                  userAgent="Mozilla/5.0 (Windows NT 10.0; Win64; x64) AppleWebKit/537.36 (KHTML, like Gecko) "
                            f"Chrome/{major}.0.0.0 Safari/537.36",
                  userAgentMetadata={"brands": brands, "platform": "Windows", "platformVersion": "15.0.0",
                                     "architecture": "x86", "model": "", "mobile": False})
        self.send("Target.setAutoAttach", session, autoAttach=True, waitForDebuggerOnStart=True, flatten=True)
        if kind == "page":
            self.sessions.append(session)
            self.send("Page.enable", session)
            self.send("Inspector.enable", session)
            self.send("Emulation.setFocusEmulationEnabled", session, enabled=True)
            self.send("Emulation.setDeviceMetricsOverride", session, width=WIDTH, height=HEIGHT, deviceScaleFactor=1,
                      mobile=False, screenWidth=1920, screenHeight=1080)
        self.send("Runtime.runIfWaitingForDebugger", session)

    def make_ready(self) -> None:
        """The first tab is ours, to read the clipboard with, which only a file or a secure page may."""
        self.version = self.call("Browser.getVersion")["product"].split("/")[1]
        self.call("Browser.setDownloadBehavior", behavior="allowAndName", downloadPath=str(self.downloads),
                  eventsEnabled=True)
        self.call("Browser.grantPermissions", permissions=["clipboardReadWrite", "clipboardSanitizedWrite"])
        self.call("Target.setAutoAttach", autoAttach=True, waitForDebuggerOnStart=True, flatten=True)
        self.wait(lambda: bool(self.sessions), self.patience)
        self.tab = self.sessions.pop()
        blank = self.downloads.with_name("blank.html")
        blank.write_text("<p>")
        self.call("Page.navigate", self.tab, url=blank.as_uri())

    def open_tab(self) -> None:
        self.call("Target.createTarget", url="about:blank", newWindow=True)
        self.wait(lambda: bool(self.sessions), self.patience)

    def read_clipboard(self) -> str:
        reply = self.call("Runtime.evaluate", self.tab, awaitPromise=True,
                          expression="navigator.clipboard.readText().then((text) => text.slice(0, 32768))")
        return str(reply["result"]["value"])
