"""The web interface, in Chromium and by keyboard."""

import pytest

from appliance import wait_until
from browser import Tab
from service import inert, script

pytestmark = pytest.mark.any_engine

NAME = "<img src=x onerror=alert(1)>.sh"
SAMPLE = script("sleep 5; curl -s http://gate.badhost.test/in >/dev/null && echo >/tmp/answered")


@pytest.fixture
def tab(service):
    tab = Tab(service.start().url, service.scratch / "profile")
    yield tab
    tab.close()


def enter(tab, text):
    tab.evaluate("document.activeElement.select()")
    tab.call("Input.insertText", text=text)
    tab.press("Enter")


def choose_files(tab, *paths):
    tab.reach("Drop files")
    chooser = tab.call("Runtime.evaluate", expression="document.activeElement")["result"]["objectId"]
    tab.call("DOM.setFileInputFiles", files=[str(path) for path in paths], objectId=chooser)


def test_from_signing_in_to_the_difference(service, tab):
    enter(tab, "wrong")
    tab.look("sign-in", "The token is wrong")
    enter(tab, service.token)
    tab.look("empty", "Nothing has been submitted yet", "Waiting")
    tab.use("Submit files")
    tab.see("Drop files")
    tab.use("Detonate")
    tab.see("Choose files")
    choose_files(tab, service.commands.file(NAME, SAMPLE))
    tab.look("submit", NAME)
    tab.set("real-time", "yes")
    tab.use("Detonate")
    tab.look("live", "Running in the guest", "└ sleep 5")
    wait_until(lambda: "gate[.]badhost[.]test" in (tab.in_frame("document.body?.innerText") or ""))
    tab.look("report", "Run again")
    assert tab.evaluate("document.querySelectorAll('main img').length") == 0

    tab.use("Run again")
    tab.look("rerun", "Run it again")
    tab.use("Run and compare")
    tab.look("diff", "Only in task 1", "/tmp/answered", "tcp gate[.]badhost[.]test", "task 2 · air-gapped")
    tab.use(NAME)
    wait_until(lambda: tab.in_frame("document.querySelector('.pivot')?.click() ?? !!document.querySelector('.pivot')")
               or "search" in tab.evaluate("location.hash"))
    tab.look("search", "Runs with", "badhost", NAME)
    tab.use(NAME)
    tab.see("History")
    tab.use("Files")
    tab.look("files", "events.jsonl", "infected")
    download = "fetch(document.querySelector('a[download]').href).then(reply => reply.headers.get('Content-Type'))"
    assert tab.call("Runtime.evaluate", expression=download, awaitPromise=True)["result"]["value"] == "application/zip"
    tab.use("History")
    tab.look("history", "submitted", "reported")

    tab.use("Hunts")
    tab.see("no hunt yet")
    tab.reach("A Sigma or YARA rule")
    tab.call("Input.insertText", text='rule Gate { meta: level = "high" strings: $a = "gate.bad" condition: $a }')
    tab.look("hunts")
    tab.use("Hunt")
    tab.look("hunt", "Searched 2 runs: 2 matched", "Apply")


def test_a_dropped_batch_and_a_service_that_goes_away(service, tab):
    enter(tab, service.token)
    tab.see("Nothing has been submitted yet")
    tab.use("Submit files")
    tab.see("Drop files")
    files = [str(service.commands.file(f"{name}.zip", inert(name))) for name in ("one", "two")]
    for kind in "dragEnter", "dragOver", "drop":
        tab.call("Input.dispatchDragEvent", type=kind, x=640, y=220,
                 data={"items": [], "files": files, "dragOperationsMask": 1})
    tab.see("one.zip", "two.zip")
    tab.reach("air-gapped")
    tab.press(" ")
    tab.use("Detonate")
    wait_until(lambda: tab.evaluate("document.querySelectorAll('.matrix .inconclusive').length") == 4)
    tab.press("/")
    enter(tab, "nothing.test")
    tab.look("no-match", "No run has that")
    tab.use("Queue")
    tab.see("two.zip")
    service.kill()
    tab.look("gone", "The service does not answer", "two.zip")
    service.start()
    wait_until(lambda: not tab.evaluate("document.querySelectorAll('[role=alert]').length"))
    assert service.call("token", "revoke", "admin").returncode == 0
    tab.see("Sign in")
