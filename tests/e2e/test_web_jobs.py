"""The web interface does what it says: hunts, re-runs, batches, and a service that is not always there."""
import base64
import re

import pytest

from appliance import SOURCES, wait_until
from browser import Tab
from service import inert, script

pytestmark = pytest.mark.any_engine
ENDLESS = script("while :; do date; sleep 0.3; done"), "endless.sh"
REAL_TIME = {"real-time": "yes"}


@pytest.fixture
def tab(service):
    tab = Tab(service.start().url, service.scratch / "profile")
    tab.sign_in(service.token)
    yield tab
    tab.close()


def tasks(service):
    return service.get("/tasks")["tasks"]


def test_a_hunts_page_keeps_its_rule_and_rules_have_a_page(service, tab):
    service.wait(service.submit(inert("fig"), "notes.zip", tag="fruit"))
    tab.go("/hunts", "no hunt yet")
    tab.reach("A Sigma or YARA rule")
    rule = r'import "math" rule Fig { meta: level = "high" strings: $a = "\x66ig" condition: $a }'
    tab.call("Input.insertText", text=rule)
    tab.set("tag", "fruit")
    tab.use("Hunt")
    tab.see("1 matched")
    tab.reload()
    tab.look("hunt-reloaded", rule, "fruit", "Apply")
    tab.click("Change the rule")
    wait_until(lambda: tab.evaluate("document.querySelector('textarea')?.value") == rule)
    tab.go("/hunts/1", "Apply")
    tab.click("Apply")
    tab.see("Reports changed: 1")
    tab.go("/tasks/1/history", "hunt 2", "Fig")
    tab.look("revised")
    tab.go("/tasks/1")
    tab.see_in_frame("$a at byte 13")
    assert tab.in_frame("document.querySelector('.columns').innerText.split('YARA: Fig').length") == 2
    tab.look("yara")
    tab.go("/rules", "matches 1 task", "Version 1")
    tab.click("Its text")
    tab.look("rules", rule)
    tab.click("Withdraw")
    tab.look("withdrawn", "Withdrawal of Fig", "Reports changed: 1")
    assert tasks(service)[0]["verdict"] == "inconclusive"


def test_run_again_shows_and_clears_what_is_inherited(service, tab):
    variables = ["A=1", "SAMPLE_IN_TEST_GUEST=1"]
    service.wait(service.submit(script("id -un"), user="user", priority=7, timeout=90, env=variables))
    tab.go("/tasks/1", "Run again")
    tab.click("Run again")
    assert (tab.value("env"), tab.value("priority"), tab.value("user")) == ("\n".join(variables), "7", "user")
    tab.set("timeout", "soon")
    tab.click("Run and compare")
    tab.look("labelled-error", "“Real time, in seconds” is")
    for name in "user", "timeout", "priority", "env":
        tab.set(name, "")
    assert not tab.evaluate("document.querySelector('[role=alert]')?.isConnected")
    tab.click("Run and compare")
    tab.see("Difference", "task 2 · air-gapped")
    again = service.get("/tasks/2")
    assert (again["options"], again["priority"], service.get("/tasks/2/report")["run"]["stdout"]) == ({}, 1, "root\n")
    tab.go("/tasks/2", "Compare with 1")
    service.api("DELETE", "/tasks/1")
    tab.reload()
    tab.see("Similar samples")
    assert "Compare with" not in tab.text()


def test_a_running_task_is_updated_in_place_and_can_be_cancelled(service, tab):
    service.wait(service.submit(inert("first")))
    service.submit(*ENDLESS, **REAL_TIME)
    tab.go("/tasks/2", "sleep 0.3")
    tab.reach("Cancel")
    tab.evaluate("window.held = document.activeElement; getSelection().selectAllChildren(document.querySelector('h1'))")
    rows = tab.evaluate("document.querySelectorAll('tr').length")
    wait_until(lambda: tab.evaluate("document.querySelectorAll('tr').length") > rows)
    assert tab.evaluate("[document.activeElement === held, `${getSelection()}`.trim()]") == [True, "endless.sh"]

    tab.go("/diff/1/2", "Waiting for task 2, endless.sh")
    tab.look("diff-waiting")
    tab.click("Cancel")
    tab.look("diff-cancelled", "There is nothing to compare", "cancelled by admin")
    tab.go("/tasks/2", "Download the sample")
    tab.look("cancelled")
    assert service.request("GET", "/" + tab.evaluate("document.querySelector('a[download]').getAttribute('href')")
                           ).headers["Content-Type"] == "application/zip"


def test_back_returns_to_the_same_place(service, tab):
    service.api("POST", "/batches", files=[("file", f"{n}.zip", inert(n)) for n in range(20)], net="air-gapped")
    service.wait(20)
    tab.go("/tasks", "0.zip")
    tab.evaluate("scrollTo(0, 500)")
    tab.click("9.zip")
    tab.see("History")
    tab.evaluate("history.back()")
    wait_until(lambda: tab.evaluate("[scrollY > 400, document.activeElement.textContent]") == [True, "9.zip"])


def test_a_tag_is_run_again_within_its_filters_and_only_if_confirmed(service, tab):
    service.wait(service.submit(inert(1), "kept-out.zip", tag="case"))
    service.wait(service.submit(script(), "clean.sh", tag="case"))
    tab.go("/tasks?tag=case&verdict=clean", "clean.sh")
    assert "full" not in tab.evaluate("document.querySelector('.bulk select').innerText")
    tab.look("tag")
    tab.evaluate("window.confirm = (question) => !(window.asked = question)")
    tab.click("Run again")
    assert "the tag case and the verdict clean" in tab.evaluate("asked") and len(tasks(service)) == 2
    tab.evaluate("window.confirm = () => true")
    tab.click("Run again")
    tab.see("case, again")
    assert [task["name"] for task in tasks(service)] == ["clean.sh", "clean.sh", "kept-out.zip"]


def test_a_folder_dropped_anywhere_becomes_a_batch_that_can_be_managed(service, tab):
    (service.scratch / "folder/inner").mkdir(parents=True)
    one, gone = (service.commands.file(f"folder/{name}.zip", inert(name)) for name in ("one", "gone"))
    service.commands.file("folder/inner/two.zip", inert("two"))
    tab.go("/hunts", "no hunt yet")
    tab.drop(service.scratch / "folder")
    tab.see("one.zip", "two.zip", "gone.zip")
    tab.drop(one)
    gone.unlink()
    tab.click("Detonate")
    tab.look("file-gone", "gone.zip has gone")
    tab.evaluate("[...document.querySelectorAll('li')].find((row) => row.innerText.includes('gone')).lastChild.click()")
    assert "has gone" not in tab.text()
    tab.click("Detonate")
    tab.look("batch", "2 runs", "inconclusive")
    wait_until(lambda: service.get("/batches/1")["ended"] == 2)
    tab.click("Cancel")
    tab.see("Tasks affected: 0")
    tab.click("Run again")
    tab.see("Batch 1, again")
    tab.click("Delete")
    wait_until(lambda: tab.evaluate("location.hash") == "#/batches")
    tab.look("batches", "and 1 more")
    assert sorted(task["name"] for task in tasks(service)) == ["one.zip", "two.zip"]
    assert service.api("POST", "/batches", files=[("file", "a.zip", inert(1))] * 2, net="simulated").json["total"] == 1


def test_a_lost_reply_an_outage_and_an_expired_sign_in_lose_nothing(service, tab):
    tab.go("/submit", "Drop files")
    tab.drop(service.commands.file("one.zip", inert(1)))
    tab.see("one.zip")
    service.kill()
    tab.click("Sign out")
    tab.look("sign-out-failed", "You are still signed in")
    service.start()
    wait_until(lambda: "still signed in" not in tab.text())

    tab.call("Network.clearBrowserCookies")
    tab.click("Detonate")
    tab.look("expired", "Your sign-in has expired")
    tab.sign_in(service.token)
    tab.see("one.zip")
    tab.evaluate("for (const [name, value] of [['status', 0], ['responseText', '']]) {"
                 "Object.defineProperty(XMLHttpRequest.prototype, name, {value, configurable: true}) }")
    tab.click("Detonate")
    tab.see("The service does not answer")
    tab.evaluate("for (const name of ['status', 'responseText']) Object.defineProperty(XMLHttpRequest.prototype, name, "
                 "Object.getOwnPropertyDescriptor(document.body.appendChild(document.createElement('iframe'))"
                 ".contentWindow.XMLHttpRequest.prototype, name))")
    tab.click("Detonate")
    tab.see("Task 1")
    assert len(tasks(service)) == 1


def pages(tab):
    return len(re.findall(rb"/Type /Page\b", base64.b64decode(tab.call("Page.printToPDF")["data"])))


def test_a_report_prints_whole(service, tab):
    service.wait(service.submit(script("for n in $(seq 600); do : >/opt/$n; done")))
    tab.go("/tasks/1")
    wait_until(lambda: tab.evaluate("document.querySelector('iframe')?.style.length"))
    tab.look("long")
    assert pages(tab) > 12
    tab.call("Page.navigate", url=(service.home / "tasks/1/report.html").as_uri())
    tab.see("Show all")
    tab.evaluate("addEventListener('beforeprint', () => (window.printed = document.body.innerText))")
    pages(tab)
    assert "/opt/600" in tab.evaluate("printed")
    assert tab.evaluate("document.querySelectorAll('details[open]').length") == 0


def test_a_report_reads_well_on_a_telephone(service, tab):
    service.wait(service.submit((SOURCES / "miner-dropper.sh").read_bytes(), "miner-dropper.sh", **{"guest-time": 100}))
    tab.go("/tasks/1")
    tab.see_in_frame("It contacted")
    wait_until(lambda: tab.evaluate("document.querySelector('iframe').style.length"))
    tab.look("miner")
    summary = tab.in_frame("document.querySelector('section').innerText")
    assert "badhost[.]test" in summary and "badhost.test" not in summary and "timeout" not in summary
    for section in ("network", "network-graph"):
        shown = tab.in_frame(f"document.getElementById('{section}').innerText")
        assert "badhost[.]test" in shown and "badhost.test" not in shown
    tab.call("Emulation.setDeviceMetricsOverride", width=390, height=800, deviceScaleFactor=1, mobile=False)
    wait_until(lambda: tab.in_frame("innerWidth") < 390)
    assert tab.in_frame("document.querySelector('h1').offsetHeight") < 40
    assert tab.in_frame("document.querySelector('.findings td:last-child').offsetWidth") > 250
    tab.go("/search", "Type in the box")
    assert tab.evaluate("Math.min(...[...document.querySelectorAll('dd')].map((each) => each.offsetWidth))") > 150
    assert tab.evaluate("document.querySelector('h1').getBoundingClientRect().top >= "
                        "document.querySelector('header').getBoundingClientRect().bottom")
    tab.look("search-help")
