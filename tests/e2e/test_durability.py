"""The service under kills, signals, a full disk and a webhook that is down."""
import collections
import hashlib
import hmac
import http.client
import json
import os
import random
import signal
import threading
import time

import pytest

from appliance import PATIENCE, SCHEMA, descendants, wait_until
from service import Service, inert, script

any_engine = pytest.mark.any_engine


def feed(service, contents, dice, pause):
    """Half go by the folder. The rest go by the API, and are sent again until there is an answer."""
    for index, content in enumerate(contents):
        time.sleep(dice.uniform(0, pause))
        if index % 2:
            service.drop(f"file-{index}", content)
        while not index % 2:
            try:
                if service.api("POST", "/tasks", files=[("file", f"file-{index}", content)],
                               headers={"Idempotency-Key": str(index)}).status in (200, 201):
                    break
            except (OSError, http.client.HTTPException):
                time.sleep(0.05)


@any_engine
@pytest.mark.parametrize("count, guests, pause", [(60, 4, 0.3), pytest.param(200, 200, 2, marks=pytest.mark.long)])
def test_each_file_is_reported_once_despite_kills(service, receiver, count, guests, pause):
    dice = random.Random(os.environ.get("TEST_SEED", 1))
    contents = [script(f"echo {index}") if index < guests else inert(index) for index in range(count)]
    feeder = threading.Thread(target=feed, args=[service, contents, random.Random(dice.random()), pause], daemon=True)
    settings = {"workers": 2, "net": "air-gapped", **receiver.settings}
    service.start(**settings)
    feeder.start()
    kills = 0
    while feeder.is_alive():
        time.sleep(dice.expovariate(1 / (1.5 * pause)))
        service.kill()
        kills += 1
        service.start(**settings)
    results = service.results(count // 2)
    wait_until(lambda: not (status := service.get("/status"))["tasks"]["pending"] + status["tasks"]["running"]
               + status["webhooks_owed"])

    tasks = service.get("/tasks?limit=1000")["tasks"]
    assert collections.Counter((task["name"], task["status"]) for task in tasks) == {
        (f"file-{index}", "reported"): 1 for index in range(count)}
    for task in tasks:
        index, report = int(task["name"][5:]), service.get(f"/tasks/{task['id']}/report")
        SCHEMA.validate(report)
        assert report["sample"]["sha256"] == hashlib.sha256(contents[index]).hexdigest()
        assert report["run"]["stdout"] == (f"{index}\n" if index < guests else "")
        assert [entry["event"] for entry in service.get(f"/tasks/{task['id']}")["history"]].count("reported") == 1
    assert sorted(result["name"] for result in results.values()) == sorted(f"file-{i}" for i in range(1, count, 2))
    assert len(os.listdir(service.home / "tasks")) == count
    assert len({notice["id"] for notice in receiver.notices("task.ended")}) == count
    assert os.listdir(service.inbox) == ["outbox"] and len(os.listdir(service.inbox / "outbox")) == count // 2
    print(f"{kills} kills interrupted {sum(task['attempts'] - 1 for task in tasks)} attempts")
    assert kills > 3 and any(task["attempts"] > 1 for task in tasks)


@pytest.mark.long_on_kvm
def test_sigterm_drains(service):
    running, waiting = service.start().submit(script("sleep 4; echo whole")), service.submit(inert("later"))
    wait_until(lambda: service.get(f"/tasks/{running}")["status"] == "running")
    service.process.terminate()
    wait_until(lambda: service.log("draining") and service.api("GET", "/health").status == 503)
    service.api("POST", "/tasks", files=[("file", "a", b"a")]).refuses(503, "stopping")
    assert "started again" in service.get(f"/tasks/{waiting}")["waiting_for"]
    assert service.process.wait(PATIENCE) == 0
    service.start(workers=0)
    assert service.get(f"/tasks/{running}/report")["run"]["stdout"] == "whole\n"
    assert service.get(f"/tasks/{waiting}")["attempts"] == 0


@any_engine
def test_a_task_that_keeps_failing_blocks_no_other(service):
    doomed = service.start().submit(script("sleep 500"), priority=9, **{"real-time": "yes"})
    other = service.submit(inert("behind it"))
    for attempt in 1, 2, 3:
        wait_until(lambda: (task := service.get(f"/tasks/{doomed}"))["attempts"] == attempt
                   and task["stage"] == "running in the guest")
        os.kill(descendants(service.pids("det-worker")[0])[0], signal.SIGKILL)
    assert service.wait(doomed)["reason"] == "its process died (Killed) (tried 3 times)"
    assert service.get(f"/tasks/{other}")["ended"] < service.get(f"/tasks/{doomed}")["ended"]
    os.kill(service.pids("det-http")[0], signal.SIGKILL)
    wait_until(lambda: service.log("process_died"))
    assert service.get(f"/tasks/{other}")["status"] == "reported"


@pytest.fixture
def small_service(appliance, small_disk):
    with Service(appliance, small_disk.outside) as service:
        service.commands.environment["DETONATOR_HOME"] = str(small_disk.inside)
        service.commands.prefix = small_disk.prefix
        yield service


@any_engine
def test_a_full_disk_stops_it_and_loses_nothing(small_service):
    service = small_service.start(min_free="4M")
    running, waiting = service.submit(script("sleep 4; head -c 300000 /dev/urandom >/tmp/a")), service.submit(inert(1))
    wait_until(lambda: service.get(f"/tasks/{running}/progress")["processes"])
    with open(service.home / "filler", "wb", buffering=0) as filler:
        with pytest.raises(OSError, match="No space"):
            while True:
                filler.write(bytes(65536))
    service.drop("during.zip", inert(2))
    service.api("POST", "/tasks", files=[("file", "a", b"a")]).refuses(507, "the disk is nearly full")
    assert service.api("GET", "/health").status == 503
    assert service.get(f"/tasks/{waiting}")["waiting_for"] == "free disk space"
    wait_until(lambda: service.log("disk_full") and not descendants(service.pids("det-worker")[0]))
    assert (service.inbox / "during.zip").exists()

    (service.home / "filler").unlink()
    assert [service.wait(task)["status"] for task in (running, waiting)] == ["reported"] * 2
    assert "No space left" in str(service.get(f"/tasks/{running}")["history"])
    assert [result["status"] for result in service.results(1).values()] == ["reported"]
    assert service.get("/health")["accepting"] and service.log("disk_recovered")


@any_engine
def test_retention_by_size_and_by_age(service):
    service.start()
    old, middle, new = (service.wait(service.submit(inert(label)))["id"] for label in ("same", "other", "same"))
    stored = service.get("/status")["stored_bytes"]
    service.kill()
    service.start(keep_size=stored // 2)
    wait_until(lambda: len(os.listdir(service.home / "samples")) == 1)
    assert [service.get(f"/tasks/{task}")["expired"] for task in (old, middle, new)] == [True, True, False]
    assert os.listdir(service.home / "tasks") == [str(new)]
    assert service.get(f"/tasks/{old}")["verdict"] == "inconclusive"
    service.api("GET", f"/tasks/{old}/report").refuses(410, "expired")
    service.api("POST", f"/tasks/{middle}/rerun").refuses(410, "expired")
    rule = service.commands.file("any.yar", "rule Any { condition: true }")
    assert "searched: 1. Matched: 1. Expired, and so not searched: 2." in service.call("hunt", "--yara", rule).stdout
    service.kill()
    service.start(keep_days="0.00001")
    wait_until(lambda: not os.listdir(service.home / "samples") + os.listdir(service.home / "tasks"))


@any_engine
def test_a_webhook_is_signed_and_retried_across_a_restart(service, receiver):
    receiver.status = 307
    number = service.start(**receiver.settings).submit(inert("hook"), reference="T-9")
    wait_until(lambda: service.log("webhook_failed"))
    service.kill()
    receiver.status = 204
    service.start(**receiver.settings)
    wait_until(lambda: service.log("webhook_sent"))
    assert {(path, body) for path, _, body in receiver.calls} == {("/hook", body := receiver.calls[-1][2])}
    signature = "sha256=" + hmac.new(b"shared", body, "sha256").hexdigest()
    assert receiver.calls[-1][1]["X-Detonator-Signature"] == signature
    task = json.loads(body)["task"]
    assert (task["id"], task["reference"], task["verdict"]) == (number, "T-9", "inconclusive")


@any_engine
def test_rules_load_without_a_restart(service):
    rules = service.scratch / "rules"
    rules.mkdir()
    service.start("--yara", rules)
    assert service.wait(service.submit(inert(1)))["rules"] == []
    (rules / "new.yar").write_text('rule Note { strings: $a = "only a note" condition: $a }')
    assert [rule["rule"] for rule in service.wait(service.submit(inert(1)))["rules"]] == ["Note"]
