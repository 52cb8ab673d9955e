"""Cuckoo's and CAPE's routes, and what real clients need of them. tests/clients/run runs the clients themselves."""
import base64
import hashlib
import io
import json
import re
import tarfile
import zipfile
from datetime import datetime

import pytest

from appliance import PROGRAMS, Appliance, wait_until
from service import Service, inert, script

pytestmark = pytest.mark.any_engine
BUSY = script("""echo made >/tmp/made; curl -s -A agent http://192.0.2.7/a >/dev/null; getent hosts name.test
echo '* * * * * /tmp/made' | crontab -; chmod +x implant; ./implant""")


def test_a_task_is_made_followed_and_deleted_in_both_dialects(service):
    service.start()
    content = inert("for a SOAR")
    number = service.request("POST", "//tasks/create/file/", files=[("file", "a.zip", content)], timeout=0, owner="soc",
                             options="procmemdump=yes, route=none", custom="T-1", clock="04-01-2031 09:30:00",
                             machine="win7").json["task_id"]
    task = service.wait(number)
    assert (task["net"], task["options"], task["verdict"]) == ("air-gapped", {"clock": "2031-04-01T09:30:00"},
                                                               "inconclusive")
    view = service.request("GET", f"/tasks/view/{number}").json["task"]
    assert [view[key] for key in ("status", "target", "custom", "owner")] == ["reported", "a.zip", "T-1", "soc"]
    report = service.request("GET", f"/tasks/report/{number}/json").json
    assert report["info"]["score"] == report["malscore"] == 3 and report["info"]["id"] == number
    assert "did not run" in report["signatures"][0]["description"]
    everything = tarfile.open(fileobj=io.BytesIO(service.request("GET", f"/tasks/report/{number}/all").body))
    assert json.load(everything.extractfile("reports/report.json")) == report
    assert everything.extractfile("binary").read() == content
    assert service.request("GET", f"/files/view/sha256/{task['sha256']}").json["sample"]["file_size"] == len(content)
    service.request("POST", "/tasks/create/file", files=[("file", "b", content)], unique=1).refuses(400, "already")

    cape = {"Authorization": f"Token {service.token}"}
    made = service.request("POST", "/apiv2/tasks/create/file/", files=[("file", "b.zip", content)], headers=cape).json
    assert (made["error"], made["data"]["task_ids"]) == (False, [number + 1])
    wait_until(lambda: service.request("GET", f"/apiv2/tasks/status/{number + 1}").json["data"] == "reported")
    assert service.request("GET", f"/apiv2/tasks/get/report/{number}/litereport").json["malscore"] == 3
    assert len(service.request("GET", f"/apiv2/tasks/search/md5/{hashlib.md5(content).hexdigest()}").json["data"]) == 2
    assert service.request("GET", "/apiv2/tasks/status/99").json["error"] is True
    assert [task["id"] for task in service.request("GET", "/tasks/list/1/1").json["tasks"]] == [number]
    assert [task["id"] for task in service.request("GET", "/tasks/list").json["tasks"]] == [number, number + 1]
    assert service.request("GET", "/cuckoo/status").json["tasks"]["total"] == 2
    assert service.request("GET", f"/tasks/delete/{number}").json == {"status": "OK"}
    assert service.request("GET", f"/tasks/view/{number}").json == {"message": f"there is no task {number}"}


@pytest.fixture(scope="module")
def served(home, tmp_path_factory):
    """A service whose first task dropped a file, used the network, and left memory and a configuration."""
    with Service(Appliance(home, "emulated", tmp_path_factory.mktemp("served"))) as service:
        files = [("file", "busy.sh", BUSY), ("with", "implant", (PROGRAMS / "implant").read_bytes())]
        assert service.start().wait(service.api("POST", "/tasks", files=files).json["id"])["status"] == "reported"
        yield service


def get(service, path, **more):
    reply = service.request("GET", path, **more)
    assert reply.status == 200, reply.body
    return reply


def entries(reply, password=None):
    archive = zipfile.ZipFile(io.BytesIO(reply.body))
    assert {bool(entry.flag_bits & 1) for entry in archive.infolist()} == {bool(password)}
    return {name: archive.read(name, password) for name in archive.namelist()}


def test_what_assemblyline_needs(served):
    machines = {machine["name"]: machine for machine in get(served, "/apiv2/machines/list/").json["data"]}
    assert {(name[:-3], name[-3:]) for name in machines} == {(system, processor) for system in ("ub", "win")
                                                             for processor in ("x64", "x86")}
    [found] = get(served, f"/apiv2/tasks/search/sha256/{hashlib.sha256(BUSY).hexdigest()}/").json["data"]
    assert {"target", "timeout", "custom", "package", "route", "options", "memory", "enforce_timeout", "tags",
            "clock"} <= set(found)
    files = entries(get(served, "/apiv2/tasks/get/report/1/lite/zip/"))
    report = json.loads(files["reports/lite.json"])
    machine = machines[report["info"]["machine"]["name"]]
    assert machine["platform"] == "linux" and machine["ip"] and report["info"]["machine"]["manager"]
    assert get(served, f"/apiv2/machines/view/{machine['name']}").json["data"] == machine
    places = {row["filepath"]: row["path"] for row in map(json.loads, files["files.json"].splitlines())}
    assert files[places["/tmp/made"]] == b"made\n" and files["dump.pcap"] == get(served, "/apiv2/tasks/get/pcap/1").body
    assert (report["malstatus"], report["signatures"][-1]["severity"]) == ("Malicious", 6)
    datetime.strptime(report["info"]["started"], "%Y-%m-%d %H:%M:%S")
    datetime.strptime(report["behavior"]["processes"][0]["first_seen"], "%Y-%m-%d %H:%M:%S,%f")

    made = served.request("POST", "/apiv2/tasks/create/file/", files=[("file", "a.zip", inert("a"))], clock="",
                          tags="winx64", timeout=150, enforce_timeout=False, route="tor",
                          options="file=,password=one:two,enable_multi_password=true,function=A:B,enable_multi=true,")
    [number] = made.json["data"]["task_ids"]
    task = served.get(f"/tasks/{number}")
    assert (task["net"], task["options"]) == ("simulated", {"timeout": "150", "password": ["one", "two"]})
    assert [get(served, f"/apiv2/tasks/delete/{number}/").json["error"] for _ in range(2)] == [False, True]


def test_what_opencti_needs(served):
    password = {"Authorization": "Basic " + base64.b64encode(f"opencti:{served.token}".encode()).decode()}
    listed = get(served, "/apiv2/tasks/list", headers=password).json["data"][-1]
    assert (listed["id"], listed["status"]) == (1, "reported") and listed["completed_on"]
    assert get(served, "/apiv2/tasks/list/9/0/600?status=reported").json["data"][-1] == listed
    served.request("GET", "/apiv2/tasks/delete/1", headers={**password, "Sec-Fetch-Site": "cross-site"}).refuses(
        403, "another site")
    report = get(served, "/apiv2/tasks/get/report/1/").json
    assert any(row["ttp"] == "T1053.003" and row["signature"] for row in report["ttps"])
    assert "192.0.2.7" in [host["ip"] for host in report["network"]["hosts"]]
    assert all(report["target"]["file"][name] for name in ("md5", "sha1", "sha256", "sha512", "ssdeep", "crc32"))
    dumps = entries(get(served, "/apiv2/tasks/get/procdumpfiles/1/"), b"infected")
    assert {name: hashlib.sha256(content).hexdigest() for name, content in dumps.items()} == {
        dump["sha256"]: dump["sha256"] for dump in report["procdump"] if dump["cape_type"] and dump["module_path"]}
    assert get(served, "/tasks/summary/1").json["info"].keys() >= {"id", "added", "started", "ended", "machine",
                                                                   "score"}


def test_what_misp_needs(served):
    archive = tarfile.open(fileobj=io.BytesIO(get(served, "/tasks/report/1/all").body))
    report = json.load(archive.extractfile("reports/report.json"))
    assert report["info"]["machine"]["started_on"] and report["network"]["http"][0]["user-agent"] == "agent"
    assert all(row["sport"] and re.fullmatch(r"[\d.]+|[\da-f]*:.*", row["dst"]) for row in report["network"]["tcp"])
    assert all(names["short"] for signature in report["signatures"] for names in signature["ttp"].values())
    assert b"made\n" in [archive.extractfile(file["path"]).read() for file in report["dropped"]]
    tags = [tag["name"] for tag in served.get("/tasks/1/export/misp")["Event"]["Tag"]]
    assert 'misp-galaxy:mitre-attack-pattern="Cron - T1053.003"' in tags


def test_capes_other_routes(served):
    assert "/tmp/made" in get(served, "/apiv2/tasks/get/iocs/1/detailed/").json["data"]["files"]["modified"]
    assert b"made\n" in entries(get(served, "/apiv2/tasks/get/dropped/1/"), b"infected").values()
    assert any("XOR_String_Table" in each for each in get(served, "/apiv2/tasks/get/config/1/").json["configs"])
    dump = get(served, "/apiv2/tasks/get/report/1/").json["procdump"][0]
    assert dump["path"] in entries(get(served, f"/apiv2/tasks/get/procmemory/1/{dump['pid']}/"), b"infected")
    for path in "procmemory/1/99999", "payloadfiles/1", "screenshot/1", "screenshot/1/0":
        served.request("GET", f"/apiv2/tasks/get/{path}").refuses(404, "has no such")


@pytest.mark.parametrize("path", ["/submit/status/1/", "/analysis/1/summary", "/apiv2/analysis/1/",
                                  "/apiv2/filereport/1/html/"])
def test_their_links_lead_to_our_page(served, path):
    reply = served.request("GET", path, headers={"Authorization": None})
    assert (reply.status, reply.headers["Location"]) == (303, "/#/tasks/1")
