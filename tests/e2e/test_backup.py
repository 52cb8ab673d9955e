"""Backups, and the state folders of earlier formats."""
import contextlib
import sqlite3
import subprocess
import threading

import pytest

from appliance import ROOT, Appliance
from service import Service, inert, script

pytestmark = pytest.mark.any_engine
KEPT = ROOT / "tests/formats"


@pytest.fixture
def other(appliance):
    (appliance.scratch / "other").mkdir()
    with Service(Appliance(appliance.home, appliance.engine, appliance.scratch / "other")) as made:
        yield made


def test_a_backup_of_a_busy_service_restores_whole_tasks(service, other):
    service.start(workers=2).wait(service.submit(script("echo kept >/tmp/a"), tag="first"))
    stop = threading.Event()

    def keep_busy():
        while not stop.is_set():
            number = service.submit(inert(id(object())), "notes.zip")
            if service.wait(number) and number % 2:
                service.api("DELETE", f"/tasks/{number}")

    (thread := threading.Thread(target=keep_busy)).start()
    results = [service.call("backup", other.scratch / "saved") for _ in range(5)]
    stop.set()
    thread.join()
    assert [(result.returncode, result.stderr) for result in results] == [(0, "")] * 5
    assert (other.scratch / "saved").stat().st_mode & 0o077 == 0

    other.start()
    assert other.call("restore", "saved").stdout == results[-1].stdout.replace("saved", "restored")
    other.token = service.token
    assert other.get("/tasks/1") == service.get("/tasks/1") and other.found("/search?q=tag:first") == [1]
    assert other.get("/tasks/1/evidence") == service.get("/tasks/1/evidence")
    numbers = other.found("/tasks")
    for number in numbers:
        assert other.wait(number)["sha256"] == other.get(f"/tasks/{number}/report")["sample"]["sha256"]
    assert other.submit(inert(0), "new.zip") > max(numbers)


def test_a_restore_brings_back_what_was_deleted_and_overwrites_nothing(service, other):
    service.start().wait(service.submit(inert(1), "notes.zip"))
    report = service.get("/tasks/1/report")
    service.call("backup", "saved")
    service.api("DELETE", "/tasks/1")
    service.wait(service.submit(inert(2), "later.zip"))
    assert service.call("restore", "saved").stdout == "Tasks restored: 1.\n"
    assert service.found("/tasks") == [2, 1] and service.get("/tasks/1/report") == report

    other.start(workers=0).submit(inert(3), "stranger.zip")
    result = other.call("restore", service.scratch / "saved")
    assert result.returncode == 2 and "other tasks under the same numbers" in result.stderr
    assert other.get("/tasks/1")["name"] == "stranger.zip"


def test_a_damaged_backup_changes_nothing(service, other):
    assert "has no queue" in service.call("backup", "saved").stderr
    service.start().wait(service.submit(inert(1), "notes.zip"))
    service.call("backup", "saved")
    packed = (service.scratch / "saved").read_bytes()
    plain = subprocess.run(["zstd", "-d"], input=packed, capture_output=True, check=True).stdout
    for content, cause in [(packed[:len(packed) // 2], "it is "), (b"a note", "not a backup"),
                           (plain.replace(b"notes.zip", b"votes.zip"), "it is damaged"),
                           (plain[::-1].replace(b'1 :"tamrof"', b'2 :"tamrof"', 1)[::-1], "it has format 2")]:
        result = other.call("restore", other.commands.file("bad", content))
        assert result.returncode == 2 and cause in result.stderr, result.stderr
    assert other.start().found("/tasks") == []


@pytest.mark.parametrize("folder", sorted(path.name for path in KEPT.glob("queue-*")))
def test_the_state_folder_of_each_format_opens_whole(service, folder):
    subprocess.run(["cp", "-rT", KEPT / folder, service.home], check=True)
    with contextlib.closing(sqlite3.connect(service.home / "queue.db")) as database:
        database.executescript((service.home / "queue.sql").read_text())
        assert f"queue-{database.execute('PRAGMA user_version').fetchone()[0]}" == folder
    service.start().token = "det_for_the_tests"

    task = service.get("/tasks/1")
    assert (task["verdict"], task["tags"], task["reference"]) == ("malicious", ["kept"], "case-1")
    assert [line["event"] for line in task["history"]] == ["submitted", "started", "reported"]
    assert service.found("/search?q=Kept_Rule") == [1] and service.api("GET", "/tasks/1/export/stix").status == 200
    assert "/tmp/made" in service.call("analyse", 1).stdout and service.get("/tasks/1")["verdict"] == "malicious"
    assert service.wait(2)["verdict"] == "malicious" and service.get("/tasks/2/report")["run"]["net"] == "air-gapped"
    assert service.submit(inert(1), "new.zip") == 3


@pytest.mark.parametrize("name", sorted(path.name for path in KEPT.glob("backup-*")))
def test_the_backup_of_each_format_is_restored(service, name):
    assert service.call("restore", KEPT / name).stdout == "Tasks restored: 2.\n"
    assert "malicious" in service.call("analyse", 1).stdout
