"""The watched folder."""
import hashlib
import json
import os
import shutil

import pytest

from appliance import wait_until
from service import inert, script

pytestmark = pytest.mark.any_engine


def by_name(results):
    return {result["name"]: result for result in results.values()}


def test_files_arrive_in_every_way(service):
    inbox, slow = service.inbox, inert("slow")
    (inbox / "there.zip").write_bytes(inert("there at the start"))
    for name in "a.zip.part", ".a.zip.X1b2", "a.crdownload", "orphan.detonate.json":
        (inbox / name).write_bytes(inert(name))
    with open(inbox / "slow.zip", "wb", buffering=0) as writer:
        writer.write(slow[:40])
        service.start()
        service.results(1)
        (inbox / "run.sh.detonate.json").write_bytes(
            '{"Reference": 4711,\r\n "options": {"guest_time": 30, "env": {"SAMPLE_IN_TEST_GUEST": 1, "A": "b"}},\r\n}'
            .encode("utf-16"))
        service.drop("Air-Gapped/other.zip", inert("in a mode's folder"))
        service.drop("run.sh", script('echo "$A"'))
        assert "slow.zip" not in by_name(service.results(3))
        writer.write(slow[40:])
    for turn in 1, 2:
        service.drop("twice.zip", inert(turn))
        wait_until(lambda: not (inbox / "twice.zip").exists())
    results = service.results(6)
    named = by_name(results)
    assert [result["status"] for result in results.values()] == ["reported"] * 6
    assert all(folder == f"{result['name']}.{result['task']}" for folder, result in results.items())
    assert named["slow.zip"]["sha256"] == hashlib.sha256(slow).hexdigest()
    assert (named["other.zip"]["net"], named["run.sh"]["reference"], named["run.sh"]["verdict"]) == (
        "air-gapped", "4711", "clean")
    run = inbox / f"outbox/run.sh.{named['run.sh']['task']}"
    assert json.loads((run / "report.json").read_text())["run"]["stdout"] == "b\n" and (run / "report.html").exists()
    assert sorted(os.listdir(inbox)) == [".a.zip.X1b2", "Air-Gapped", "a.crdownload", "a.zip.part",
                                         "orphan.detonate.json", "outbox"]


def test_what_cannot_run_has_a_result_and_is_kept(service):
    inbox, secret = service.inbox, service.commands.file("secret", "not to be read")
    (service.home / "images").unlink()
    (inbox / "link").symlink_to(secret)
    (inbox / "simulated").symlink_to(service.scratch)
    os.mkfifo(inbox / "pipe")
    for name, options in ("broken", '{"net":\n nothing'), ("unknown", '{"reference": "r", "yara": "/etc"}'):
        (inbox / f"{name}.detonate.json").write_text(options)
    odd = os.fsdecode(b"odd\xff\n")
    for name, content in [("empty", b""), ("broken", b"1"), ("unknown", b"2"), ("large", bytes(2000)), ("full/a", b"3"),
                          ("no-image", script()), (odd, b"")]:
        service.drop(name, content)
    results = by_name(service.start(max_upload=1000).results(10))
    expected = {"link": "is a link", "simulated": "is a link", "pipe": "is a pipe", "empty": "is empty",
                "broken": "line 2", "unknown": 'no field "yara"', "large": "too large", "a": "allow-full",
                "odd\\xff\n": "is empty", "no-image": "detonator image build server (tried 3 times)"}
    assert {name: words in results[name]["reason"] for name, words in expected.items()} == dict.fromkeys(expected, True)
    assert {name for name, result in results.items() if result["status"] != "refused"} == {"no-image"}
    assert results["unknown"]["reference"] == "r" and results["link"]["sha256"] is None and secret.exists()
    assert len(os.listdir(inbox / "refused")) == 12
    assert (inbox / f"refused/no-image.{results['no-image']['task']}").read_bytes() == script()
    assert service.get("/health")["status"] == "degraded"


def test_a_result_comes_once_whatever_happens_to_its_task(service):
    service.start(workers=0)
    for name in "deleted.zip", "grows.zip":
        service.drop(name, inert(name))
        wait_until(lambda: service.found(f"/search?q={name}"))
    assert service.api("DELETE", "/tasks/1").status == 200
    assert service.results(1)["deleted.zip.1"]["reason"] == "it was deleted by admin"
    shutil.rmtree(service.inbox / "outbox/deleted.zip.1")
    service.kill()

    # As a writer on a share would that paused for very long, and as a kill during a taking would leave things.
    next(service.inbox.glob(".taken/*/grows.zip")).write_bytes(inert("the rest"))
    for key, name, content in ("a", "taken.zip", inert("taken")), ("b", "half.zip.detonate.json", b'{"tag": "kept"}'):
        (service.inbox / ".taken" / key).mkdir()
        (service.inbox / ".taken" / key / name).write_bytes(content)
    (service.inbox / "half.zip").write_bytes(inert("half"))
    results = service.start().results(4)
    assert sorted(result["name"] for result in results.values()) == ["grows.zip", "grows.zip", "half.zip", "taken.zip"]
    assert service.found("/tasks?tag=kept") == [by_name(results)["half.zip"]["task"]]
    assert os.listdir(service.inbox / "refused") == ["deleted.zip.1"]
