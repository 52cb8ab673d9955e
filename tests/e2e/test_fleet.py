"""What a large service needs: guests that wait, fair shares, reuse, pruning, and images from the bucket."""
import hashlib
import json
import os
import shutil
import signal
from pathlib import Path

import pytest

from appliance import SOURCES, Appliance, descendants, wait_until
from service import Service, inert, name_of, script


def spare_of(service):
    """Waits until the worker has a guest ready, and returns its processes, the job's first."""
    wait_until(service.spares)
    return [*service.spares(), *descendants(service.spares()[0])]


def test_a_waiting_guest_serves_one_task_as_a_new_one_would(service):
    rules = service.commands.file("own.yar", 'rule Old { strings: $a = "never" condition: $a }')
    service.start("--yara", rules, keep_warm="yes", workers=1)
    vandal = (SOURCES / "vandal.sh").read_bytes()
    waiting = spare_of(service)
    first = service.submit(vandal)
    wait_until(lambda: service.get(f"/tasks/{first}")["stage"] == "running in the guest")
    assert set(waiting) <= set(descendants(service.pids("det-worker")[0]))
    service.wait(first)
    assert not set(spare_of(service)) & set(waiting)
    check = service.get(f"/tasks/{service.wait(service.submit(vandal, args='check'))['id']}/report")["run"]
    assert (check["outcome"], check["stdout"]) == ("completed", "")

    def talk(**fields):
        task = service.wait(service.submit(script("date +%Y; curl -s https://a.test/ip # plum"), **fields))
        assert task["attempts"] == 1
        return service.get(f"/tasks/{task['id']}/report")
    spare_of(service)
    rules.write_text('rule New { strings: $a = "plum" condition: $a }')
    report = talk(clock="2031-04-01")
    assert report["run"]["stdout"].split() == ["2031", "203.0.113.74"] and report["yara"][0]["rule"] == "New"
    assert report["network"]["http"][0]["process"]
    for pid in spare_of(service)[1:]:
        if name_of(pid) in ("recorder", "analysis"):
            os.kill(pid, signal.SIGKILL)
            wait_until(lambda: ") Z " in Path(f"/proc/{pid}/stat").read_text())
    assert talk()["network"]["http"]
    spare_of(service)
    assert not talk(net="air-gapped")["network"]["http"]


@pytest.fixture(params=["sqlite", "postgresql"])
def either(request, service):
    service.commands.environment |= request.getfixturevalue("site") if request.param == "postgresql" else {}
    return service


@pytest.mark.any_engine
def test_a_flood_starves_nobody_and_meets_its_quota(either):
    (either.home / "detonator.conf").write_text("quota = flood* = 12\nshare = soar=4\n")
    either.start(workers=0)
    callers = {name: {"Authorization": f"Bearer {either.call('token', 'create', name).stdout.strip()}"}
               for name in ("flooder", "soar")}

    def submit(name, number, **fields):
        return either.api("POST", "/tasks", files=[("file", "a.zip", inert(number))], headers=callers[name], **fields)
    assert {submit("flooder", number, priority=9).status for number in range(12)} == {201}
    (refused := submit("flooder", 12)).refuses(429, "may have 12 tasks waiting")
    assert refused.headers["Retry-After"] and {submit("soar", number).status for number in range(12)} == {201}
    late, urgent = (either.submit(inert(priority), priority=priority) for priority in (1, 5))
    assert 'detonator_image_queue_depth{image="auto"} 26' in either.request("GET", "/metrics").body.decode()
    either.kill()
    either.start()
    wait_until(lambda: len(either.log("reported")) == 26)
    order = [line["task"] for line in either.log("running")]
    assert order.index(urgent) <= 2 and order.index(urgent) < order.index(late)
    assert order.index(24) < order.index(12) and submit("flooder", 12).status == 201


@pytest.mark.any_engine
def test_a_file_is_answered_from_an_earlier_task_if_the_operator_wants(either):
    rules = either.commands.file("own.yar", "rule None { condition: false }")
    either.start("--yara", rules, reuse_days=1)
    sample = script("cat /proc/sys/kernel/random/uuid # plum")

    def run_of(number):
        assert either.wait(number)["status"] == "reported"
        return either.get(f"/tasks/{number}/report")["run"]
    first = run_of(either.submit(sample))
    rules.write_text('rule Plum { meta: score = 90 strings: $a = "plum" condition: $a }')
    again = run_of(either.submit(sample, tag="other"))
    assert (again["stdout"], again["task"], again["reused_from"]) == (first["stdout"], 2, 1)
    assert [either.get(f"/tasks/{number}")["verdict"] for number in (1, 2)] == ["clean", "malicious"]
    assert {"task": 1} in [entry["detail"] for entry in either.get("/tasks/2")["history"]]
    assert "It was not run again" in str(either.get("/tasks/2/report")["verdict"]["caveats"]) and run_of(1) == first
    assert "reused_from" not in run_of(either.api("POST", "/tasks/2/rerun").json["id"])
    assert "reused_from" not in run_of(either.submit(sample, args="x"))
    either.api("DELETE", "/tasks/1")
    assert run_of(2) == again


@pytest.mark.any_engine
def test_old_tasks_and_hunts_are_pruned(either):
    either.start(first_token="a" * 24).token = "a" * 24
    either.wait(either.submit(inert("fig"), "notes.zip"))
    rule = 'rule Fig { strings: $a = "fig" condition: $a }'
    for fields in {}, {"apply": True}:
        either.wait(either.api("POST", "/hunts", {"yara": rule, **fields}).json["id"], "hunts")
    either.kill()
    either.start(keep_history_days="0.000001").token = "a" * 24
    wait_until(lambda: [hunt["id"] for hunt in either.get("/hunts")["hunts"]] == [2])
    assert either.found("/tasks") == [1]
    either.kill()
    either.start(keep_history_days="0.000001", keep_days="0.000001").token = "a" * 24
    wait_until(lambda: not either.found("/tasks"))
    assert "aaaa" not in (either.scratch / "output").read_text() and len(either.get("/rules")["rules"]) == 1


@pytest.mark.any_engine
def test_a_worker_fetches_its_image_by_digest(appliance, site, store):
    published = appliance.call("image", "publish", "server", **site)
    assert published.returncode == 0, published.stderr
    name, digest = published.stdout.strip().split("@")
    (home := appliance.scratch / "fresh").mkdir()
    (home / "images").mkdir()
    with Service(appliance, home) as worker:
        worker.commands.environment |= site
        for wanted, words in ("office", "cannot fetch the image office"), (f"server@{digest[:12]}",
                                                                           "all its 64 digits"):
            assert words in worker.call("image", "fetch", wanted).stderr
        fetched = worker.call("image", "fetch", f"{name}@{digest}")
        assert (fetched.returncode, fetched.stdout) == (0, published.stdout), fetched.stderr
        store.call("DELETE", f"{site['DETONATOR_STORE'].removeprefix('s3://bucket')}/images/{digest}.tar")
        assert worker.call("image", "fetch", "server").stdout == published.stdout
        worker.start()
        assert worker.wait(worker.submit(script("true")))["verdict"] == "clean"
        assert worker.get("/tasks/1/report")["run"]["image"]["digest"] == digest
        assert (home / "worker.ready").exists() and (home / "worker.alive").exists()


@pytest.mark.any_engine
def test_the_bucket_keeps_the_latest_images_of_each_name(tmp_path, site, store):
    def publish(name, version):
        folder = own.home / "images" / name
        folder.mkdir(parents=True, exist_ok=True)
        files = {}
        for file in "kernel", "root", "modules", "ready", "initramfs":
            (folder / file).write_text(version)
            files[file] = {"size": len(version), "sha256": hashlib.sha256(version.encode()).hexdigest()}
        digest = hashlib.sha256(json.dumps(files, separators=",:").encode()).hexdigest()
        (folder / "manifest.json").write_text(json.dumps({"format": 1, "name": name, "digest": digest, "files": files}))
        versions[f"images/{digest}.tar"] = version
        result = own.call("image", "publish", name, "--keep-images", "2", **site)
        assert result.returncode == 0, result.stderr
        kept = sorted(versions[key] for key in store.keys(site["DETONATOR_STORE"]) if key.endswith(".tar"))
        return "".join(kept), result.stderr.count("removed")

    own, versions = Appliance(tmp_path / "home", "emulated", tmp_path), {}
    assert [publish("shop", version) for version in "abbcbd"] == [
        ("a", 0), ("ab", 0), ("ab", 0), ("bc", 1), ("bc", 0), ("bd", 1)]
    assert [publish("bank", "b"), publish("shop", "e")] == [("bd", 0), ("bde", 0)]
    assert "a whole number from 1 to" in own.call("image", "publish", "shop", "--keep-images", "0", **site).stderr


@pytest.mark.any_engine
@pytest.mark.long
def test_an_image_of_over_a_gibibyte_is_fetched(appliance, site, desktop_image):
    published = appliance.call("image", "publish", "desktop", **site)
    fresh = Appliance(appliance.scratch / "fresh", "emulated", appliance.scratch)
    fetched = fresh.call("image", "fetch", "desktop", **site)
    assert (fetched.returncode, fetched.stdout) == (0, published.stdout), published.stderr + fetched.stderr
    assert (fresh.home / "images/desktop/root").stat().st_size > 2**30
    shutil.rmtree(fresh.home)
