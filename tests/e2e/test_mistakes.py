"""A mistake of the operator's is not the sample's, and what people type is understood."""
import json
from urllib.parse import urlencode

import pytest

from appliance import wait_until
from packing import zipped
from service import inert, script

pytestmark = pytest.mark.any_engine


def test_a_bad_line_of_well_known_sites_is_skipped_and_shown(service):
    (service.home / "well-known.txt").write_text("a.test b.test\n192.0.2.0/28\n192.0.2.40-192.0.2.50\n")
    calls = "; ".join(f"nc -z 192.0.2.{last} 80" for last in (15, 16, 45))
    task = service.wait(service.start().submit(script(calls + "; cat /etc/shadow")))
    report = service.get(f"/tasks/{task['id']}/report")
    assert {row["value"]: row["actionable"] for row in report["iocs"] if row["type"] == "ipv4"} == {
        "192.0.2.15": False, "192.0.2.16": True, "192.0.2.45": False}
    health = service.get("/health")
    assert health["status"] == "degraded" and "well-known.txt, line 1 was skipped" in health["problems"][0]


def test_a_members_name_is_no_full_disk(service):
    task = service.wait(service.start().submit(zipped({"../No space left on device": "x"}), "a.zip"))
    assert (task["status"], task["attempts"]) == ("refused", 1)


def test_several_rules_are_silenced_on_one_line(appliance):
    result = appliance.call("rules", "list", "--json", DETONATOR_SILENCE="download_run, download_chmod_run")
    assert {rule["name"] for rule in json.loads(result.stdout)["sigma"] if rule["status"] == "silenced"} == {
        "download_run", "download_chmod_run"}


def test_a_files_options_may_end_in_any_case(service):
    service.start()
    service.drop("b.zip.Detonate.JSON", b'{"net": "air-gapped"}')
    service.drop("b.zip", inert("b"))
    wait_until(lambda: service.found("/tasks"))
    assert service.wait(1)["net"] == "air-gapped"


def test_what_a_report_shows_can_be_searched_for(service):
    body = "echo x >/opt/left-here; curl -so /dev/null gate.test/in; echo hi | nc -w 1 192.0.2.77 3333"
    service.start().wait(service.submit(inert("other")))
    number = service.wait(service.submit(script(body)))["id"]
    report = service.get(f"/tasks/{number}/report")
    words = report["signatures"][0]["title"].split()
    for text in ["192.0.2.77:3333", "192[.]0[.]2[.]77 on port 3333", report["dropped"][0]["sha256"][:12],
                 report["sample"]["sha256"][:12] + "…", "/opt/left-here", "nc -w 1 192.0.2.77 3333",
                 " ".join(words[-2:])]:
        assert service.api("GET", "/search?" + urlencode({"q": text})).json["tasks"][0]["id"] == number, text
    assert service.found("/search?q=192.0.2.77:3334") == service.found(f"/search?q={words[-1]}+absent") == []


def test_a_url_needs_a_host(service):
    service.start().api("POST", "/tasks", url="not a url.test").refuses(400, "no space in its host")


@pytest.mark.parametrize("name, encoding", [("发票.txt", "gbk"), ("請求書.txt", "shift_jis"), ("Größe.txt", "cp437")])
def test_a_members_name_is_legible(appliance, name, encoding):
    stand_in = "x" * len(name.encode(encoding))
    content = zipped({stand_in: "a note", "b": ""}).replace(stand_in.encode(), name.encode(encoding))
    assert appliance.detonate(appliance.file("a.zip", content)).report["sample"]["members"][0]["path"] == name


def test_a_submitted_name_is_legible(service):
    name = "发票.zip".encode("gbk").decode(errors="surrogateescape")
    assert service.wait(service.start().submit(inert(1), name))["name"] == "发票.zip"
    assert service.commands.detonate(service.commands.file(name, inert(1))).report["sample"]["name"] == "发票.zip"
