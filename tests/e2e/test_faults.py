"""An allocation or a write that fails, anywhere in the analysis or the queue, is no crash and leaves no half."""
import http.client
import json
import mmap
import os
import random
import re
import shutil
import sqlite3

import pytest

from appliance import BUILD, SCHEMA, wait_until
from service import inert

pytestmark = pytest.mark.any_engine
CAUSES = "out of memory|No space left|No buffer space|Cannot allocate|disk is full|disk I/O error|libmagic cannot load"
REPORTS = "report.json", "report.html"
FOR_GOOD = 2**62


class Faults:
    """The other side of programs/faults.c."""

    def __init__(self, folder, kind):
        (folder / "faults").write_bytes(bytes(48))
        with open(folder / "faults", "r+b") as file:
            self.plan = memoryview(mmap.mmap(file.fileno(), 0)).cast("Q")[3 * (kind == "write"):]
        self.variables = {"LD_PRELOAD": str(BUILD / "tests/libfaults.so"), "FAULTS": str(folder / "faults")}

    @property
    def count(self):
        return self.plan[0]

    def arm(self, after, many):
        self.plan[2] = 0
        self.plan[1] = self.count + after
        self.plan[2] = self.plan[1] + many - 1

    def has_struck(self):
        return self.count >= self.plan[1]


def spread(total, count):
    """Half of them evenly, and half near an end, where the work is more varied."""
    dice = random.Random(int(os.environ.get("TEST_SEED", 1)))
    near = [int(total ** dice.random()) for _ in range(count // 2)]
    return range(1, total + 1) if total <= count else [
        *dice.sample(range(1, total + 1), count - len(near)), *near[::2], *(total + 1 - step for step in near[1::2])]


@pytest.mark.parametrize("kind, trials", [
    ("allocation", 60), ("write", 60), pytest.param("allocation", 2000, marks=pytest.mark.long)])
def test_analysis(appliance, miner_run, kind, trials):
    faults, folder = Faults(appliance.scratch, kind), shutil.copytree(miner_run.folder, appliance.scratch / "run")
    names = sorted(folder.rglob("*"))

    def analyse():
        shutil.rmtree(appliance.scratch / "cache", ignore_errors=True)
        for name in REPORTS:
            (folder / name).write_text("old")
        result = appliance.call("analyse", folder, DETONATOR_HOME=str(appliance.scratch), **faults.variables)
        return result, [(folder / name).read_text() for name in REPORTS]

    (result, whole), total, failures = analyse(), faults.count, 0
    assert result.returncode == 0 and json.loads(whole[0]) == miner_run.report
    for trial, number in enumerate(spread(total, trials)):
        faults.arm(number, FOR_GOOD if trial % 2 else 1)
        result, reports = analyse()
        failures += result.returncode != 0
        assert result.returncode in (0, 3) and " died " not in result.stderr, (number, result.stderr)
        assert re.search(CAUSES, result.stderr) if result.returncode else reports == whole, (number, result.stderr)
        assert all(report in ("old", wanted) for report, wanted in zip(reports, whole))
        assert sorted(folder.rglob("*")) == names
    print(f"{total} {kind}s; {failures} analyses failed")
    assert failures > min(total, trials) / 2


def try_submitting(service, label):
    try:
        reply = service.api("POST", "/tasks", files=[("file", f"{label}.zip", inert(label))])
    except (OSError, http.client.HTTPException):
        return None
    assert reply.status == 201 or (reply.status >= 500 and re.search(CAUSES, reply.json["error"])), reply.body
    return reply.json.get("id")


@pytest.mark.parametrize("kind, trials", [
    ("allocation", 16), ("write", 24), pytest.param("allocation", 400, marks=pytest.mark.long),
    pytest.param("write", 300, marks=pytest.mark.long)])
def test_the_queue(service, kind, trials):
    faults, accepted = Faults(service.scratch, kind), {}
    service.commands.environment.update(faults.variables)
    service.deaths = "out of memory", "it failed"
    service.start()
    before = faults.count
    assert service.wait(service.submit(inert("first"), "first.zip"))["status"] == "reported"
    # A request's first writes are its messages between the HTTP server and the service.
    for label, number in enumerate([*range(1, 9 if kind == "write" else 1), *spread(faults.count - before, trials)]):
        faults.arm(number, 1 + label % 3)
        accepted[try_submitting(service, label)] = label
        # More work is given until the fault has struck, or the one before has ended the service.
        wait_until(lambda: faults.has_struck() or service.process.poll() is not None
                   or (try_submitting(service, "more") and False))
        if service.process.poll() is not None:
            assert service.process.returncode == 3
            faults.arm(0, 0)
            service.start()
    faults.arm(0, 0)
    service.kill()
    service.start()
    for task in service.get("/tasks?limit=1000")["tasks"]:
        task = service.wait(task["id"])
        assert task["status"] == "reported" or (task["status"] == "failed" and re.search(CAUSES, task["reason"])), task
        assert " died (S" not in json.dumps(task) and " died (A" not in json.dumps(task)
        if task["status"] == "reported":
            SCHEMA.validate(report := service.get(f"/tasks/{task['id']}/report"))
            assert (report["sample"]["sha256"], report["verdict"]["label"]) == (task["sha256"], task["verdict"])
            assert (service.home / f"tasks/{task['id']}/report.html").read_text().endswith("</html>\n")
    assert all(service.get(f"/tasks/{number}")["name"] == f"{label}.zip"
               for number, label in accepted.items() if number)
    assert service.log("attempt_failed") and len(accepted) > 2
    service.kill()
    assert sqlite3.connect(service.home / "queue.db").execute("PRAGMA integrity_check").fetchall() == [("ok",)]
