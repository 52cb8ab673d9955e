"""Submit, re-run, cancel and download, by each way in which the service can be set up."""
import base64
import io
import zipfile
from contextlib import closing

import pytest

from appliance import wait_until
from browser import Tab
from service import script

MAKER = script("echo made >/tmp/made")
ENDLESS = script("while :; do date; done >/dev/null")


def files_in(packed):
    archive = zipfile.ZipFile(io.BytesIO(packed))
    return [archive.read(name, b"infected") for name in archive.namelist()]


def travel(service, sample, name, endless, **fields):
    """Returns the report of the first run."""
    first = service.submit(sample, name, **fields)
    assert service.wait(first)["status"] == "reported"
    again = service.wait(service.api("POST", f"/tasks/{first}/rerun", {"net": "air-gapped"}).json["id"])
    assert (again["status"], again["parent"], again["net"]) == ("reported", first, "air-gapped")
    assert files_in(service.api("GET", f"/tasks/{first}/sample").body) == [sample]
    assert sample in files_in(service.api("GET", f"/tasks/{again['id']}/evidence.zip").body)
    last = service.submit(endless, name, **{"real-time": "yes", **fields})
    wait_until(lambda: service.get(f"/tasks/{last}")["stage"] == "running in the guest")
    assert service.api("POST", f"/tasks/{last}/cancel").json["status"] == "cancelled"
    wait_until(lambda: not list(service.home.glob("scratch/task-*")))
    return service.get(f"/tasks/{first}/report")


@pytest.mark.long
def test_through_the_api_on_each_engine(request, service):
    report = travel(service.start(keep_warm="yes"), MAKER, "a.sh", ENDLESS)
    assert report["run"]["engine"] == request.config.getoption("engine")
    assert report["dropped"][0]["paths"] == ["/tmp/made"]


@pytest.mark.long
@pytest.mark.any_engine
def test_through_the_api_with_a_windows_sample(service, windows_image):
    report = travel(service.start(keep_warm="yes"), b"@echo off\r\necho made>C:\\made.txt\r\n", "a.bat",
                    b"@echo off\r\n:again\r\ngoto again\r\n")
    assert report["run"]["platform"] == "windows" and "made.txt" in str(report["dropped"])


@pytest.mark.any_engine
def test_in_the_browser_on_postgresql_and_s3(service, site):
    service.commands.environment |= site
    with closing(Tab(service.start().url, service.scratch / "profile")) as tab:
        tab.sign_in(service.token)

        def submit(name, content):
            tab.go("/submit", "Detonate")
            tab.drop(service.commands.file(name, content))
            tab.see(name)
            tab.click("Detonate")
        submit("maker.sh", MAKER)
        tab.see("Run again")
        tab.click("Run again")
        tab.click("Run and compare")
        wait_until(lambda: service.found("/tasks") == [2, 1])
        assert service.wait(2)["net"] == "air-gapped"
        tab.go("/tasks/2/files", "/tmp/made")
        tab.evaluate("fetch([...document.links].find(each => each.textContent.startsWith('dropped/')).href)"
                     ".then(reply => reply.bytes()).then(bytes => (window.got = btoa(String.fromCharCode(...bytes))))")
        wait_until(lambda: tab.evaluate("window.got"))
        assert files_in(base64.b64decode(tab.evaluate("window.got"))) == [b"made\n"]
        submit("endless.sh", ENDLESS)
        tab.see("└ date")
        tab.click("Cancel")
        tab.see("This task was cancelled")
