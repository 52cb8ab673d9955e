"""Front ends and workers that share PostgreSQL and S3."""
import collections
import json
import re
import signal
import subprocess
from contextlib import ExitStack, closing

import pytest

from appliance import BUILD, PATIENCE, PROGRAMS, ROOT, Appliance, descendants, signal_each, wait_until
from browser import Tab
from service import Service, inert, script

pytestmark = pytest.mark.any_engine
RELEASE = BUILD / "release"
CONTRACT = re.findall(r"TEST_WITH_SCRATCH\((\w+)\)", (ROOT / "tests/unit/test_queue.c").read_text())


@pytest.mark.parametrize("name", CONTRACT)
def test_the_queues_contract_holds_on_the_servers(site, name):
    """ctest runs the same program on SQLite and local files."""
    variables = {key.replace("DETONATOR_", "TEST_"): value for key, value in site.items()}
    result = subprocess.run([BUILD / "tests/unit/test_queue", name], env=variables, capture_output=True, text=True,
                            timeout=PATIENCE)
    assert result.returncode == 0 and f"OK ] {name}" in result.stdout, result.stdout + result.stderr


@pytest.fixture
def computer(appliance, site):
    """Makes one more, with a state folder of its own."""
    with ExitStack() as stack:
        def make(name, has_images=True, home=None):
            (appliance.scratch / name).mkdir()
            made = Service(Appliance(home or (appliance.home if has_images else appliance.scratch), "emulated",
                                     appliance.scratch / name))
            made.commands.environment.update(site)
            return stack.enter_context(made)
        yield make


def freeze(service, sign):
    signal_each([service.process.pid, *descendants(service.process.pid)], sign)


def test_every_task_is_reported_exactly_once_whatever_fails(computer, postgres, store, receiver):
    first = computer("first", False).start(workers=0, lease=6, **receiver.settings)
    second = computer("second", False).start(workers=0, lease=6, **receiver.settings)
    second.token = first.token
    slow = [front.submit(script("sleep 5; echo slow"), **{"real-time": "yes"}) for front in (first, second)]
    killed, frozen = computer("killed").work(lease=6), computer("frozen").work(lease=6)
    wait_until(lambda: all(list(worker.home.glob("scratch/task-*/events.jsonl")) for worker in (killed, frozen)))
    freeze(frozen, signal.SIGSTOP)
    killed.kill()
    steady = computer("steady").work(lease=6, keep_warm="yes")
    quick = [(first, second)[number % 2].submit(inert(number), "notes.zip") for number in range(20)]

    try:
        for server, count in (postgres, 3), (store, 8):
            wait_until(lambda: len(steady.log("reported")) >= count)
            server.stop()
            if server is postgres:
                assert first.api("GET", "/health").status == second.api("GET", "/tasks").status == 503
            server.start()
        assert [second.wait(number)["status"] for number in slow] == ["reported"] * 2
        before = [first.api("GET", f"/tasks/{number}/report").body for number in slow]
    finally:
        freeze(frozen, signal.SIGCONT)
    wait_until(lambda: frozen.log("lease_lost"))

    for number in slow + quick:
        task = first.wait(number)
        assert [line["event"] for line in task["history"]].count("reported") == 1 and task["status"] == "reported"
        report = first.get(f"/tasks/{number}/report")
        assert report == second.get(f"/tasks/{number}/report") and report["sample"]["sha256"] == task["sha256"]
    assert [second.api("GET", f"/tasks/{number}/report").body for number in slow] == before
    assert all(first.get(f"/tasks/{number}")["attempts"] > 1 for number in slow)
    assert first.get("/status")["ended"] == {"reported": 22, "failed": 0, "refused": 0, "cancelled": 0}
    wait_until(lambda: first.get("/status")["webhooks_owed"] == 0)
    notices = {notice["id"]: notice["task"]["id"] for notice in receiver.notices("task.ended")}
    assert collections.Counter(notices.values()) == collections.Counter(slow + quick)


@pytest.mark.long
@pytest.mark.skipif(not (RELEASE / "home/images/server").exists(), reason="tests/prepare-fleet.sh builds the release")
def test_a_rolling_upgrade_from_the_release_loses_no_task(computer, receiver):
    def old(name):
        made = computer(name, home=RELEASE / "home")
        made.program = RELEASE / "build/bin/detonator"
        return made

    def submit_some(front, count=6):
        return [front.submit(script(f"echo {len(numbers)}.{each}")) for each in range(count)]
    subprocess.run([RELEASE / "build/bin/detonator", "run", "--engine=emulated", "/bin/true"], check=True,
                   env={"DETONATOR_HOME": RELEASE / "home"}, capture_output=True)
    numbers, old_front = [], old("old front").start(workers=0, **receiver.settings)
    drained, killed = old("drained").work(lease=6), old("killed").work(lease=6)
    numbers += submit_some(old_front, 12)
    wait_until(lambda: drained.log("reported") and killed.log("reported"))
    drained.process.terminate()
    new_worker = computer("new worker").work(lease=6, keep_warm="yes")
    new_front = computer("new front", False).start(workers=0, **receiver.settings)
    new_front.token = old_front.token
    scripted = new_front.api("POST", "/tasks", files=[("file", "a.sh", script("curl -s http://a.test")),
                                                      ("responses", "b.txt", b"* text chosen")]).json["id"]
    numbers += [scripted, *submit_some(new_front), *submit_some(old_front)]
    assert drained.process.wait() == 0 and new_front.wait(numbers[-1])["status"] == "reported"
    assert {line["task"] for line in killed.log("reported")} & set(numbers[13:19])
    assert new_front.api("POST", "/tasks/1/overrule", {"verdict": "malicious", "reason": "a"}).status == 200
    assert old_front.request("GET", "/tasks/view/1").status == 200
    assert new_front.wait(scripted) and scripted in [line["task"] for line in new_worker.log("reported")]
    for number in numbers:
        new_front.wait(number)
        assert old_front.request("GET", f"/tasks/report/{number}").json["info"]["id"] == number
    numbers += submit_some(old_front)
    wait_until(lambda: list(killed.home.glob("scratch/task-*/events.jsonl")))
    killed.kill()
    old_front.process.terminate()

    for number in numbers:
        history = [line["event"] for line in new_front.wait(number)["history"]]
        assert history.count("reported") == 1 and new_front.get(f"/tasks/{number}/report")["run"]["stdout"]
    wait_until(lambda: {notice["task"]["id"] for notice in receiver.notices("task.ended")} == set(numbers))


def test_a_worker_takes_only_what_it_can_serve(computer, appliance, tmp_path):
    front = computer("front", False).start(workers=0)
    assert "no worker is up" in front.get("/health")["problems"][0]
    lab, named = front.submit(script(), net="host-only"), front.submit(script(), image="office")
    windows = front.submit((PROGRAMS / "idle-64.exe").read_bytes(), "idle.exe")
    worker = computer("worker")
    (worker.home / "images").unlink()
    (worker.home / "images").mkdir()
    (worker.home / "images/server").symlink_to(appliance.home / "images/server")
    worker.work()

    assert front.wait(front.submit(script("echo ran")))["verdict"] == "clean"
    tasks = [front.get(f"/tasks/{number}") for number in (lab, named, windows)]
    assert [(task["attempts"], task["waiting_for"].removeprefix("a worker that offers ")) for task in tasks] == [
        (0, "net:host-only, image:auto"), (0, "net:simulated, image:office"),
        (1, "net:simulated, image:auto, image:windows")]
    [host] = front.get("/status")["hosts"]
    metrics = front.request("GET", "/metrics").body.decode()
    assert "\ndetonator_queue_depth 3\n" in metrics and f'detonator_worker_up{{worker="{host["name"]}"}} 1' in metrics
    with closing(Tab(front.url, tmp_path / "profile")) as tab:
        tab.evaluate(f"document.querySelector('input').value = {json.dumps(front.token)}")
        tab.use("Sign in")
        tab.look("workers", host["name"], "image:server", "Waiting for a worker that offers net:host-only")

    worker.process.terminate()
    assert worker.process.wait() == 0 and front.get("/status")["hosts"] == []


def test_any_front_end_serves_hunts_evidence_and_cancellations(computer, store, site):
    first, second = computer("first", False).start(workers=0), computer("second", False).start(workers=0)
    second.token = first.token
    worker = computer("worker").work(lease=600)
    first.drop("dropped.sh", script("echo quux >/tmp/made"))
    assert first.results(1)["dropped.sh.1"]["verdict"] == "clean"
    assert (first.inbox / "outbox/dropped.sh.1/report.html").exists() and not list(second.inbox.glob("outbox/*"))
    files = {file["path"] for file in second.get("/tasks/1/evidence")["files"]}
    assert {"run.json", "input/sample"} <= files and second.api("GET", "/tasks/1/evidence.zip").status == 200
    assert second.api("GET", "/tasks/1/sample").status == 200 and second.call("export", 1, "--format", "csv").stdout

    rule = second.commands.file("quux.yar", 'rule Quux { meta: score = 90 strings: $a = "quux" condition: $a }')
    assert "Reports changed: 1" in second.call("hunt", "--yara", rule, "--apply", "--server", second.url).stdout
    assert first.get("/tasks/1/report")["verdict"]["label"] == "malicious"
    assert first.wait(first.submit(script("echo quux")))["verdict"] == "malicious"
    [kept] = [key for key in store.keys(site["DETONATOR_STORE"]) if key.startswith("rules/")]
    store.call("DELETE", f"{site['DETONATOR_STORE'].removeprefix('s3://bucket')}/{kept}")
    assert "clean" in second.call("analyse", 1).stdout and first.get("/tasks/1")["verdict"] == "clean"

    endless = first.submit(script("sleep 9999"), **{"real-time": "yes", "guest-time": 9999})
    wait_until(lambda: list(worker.home.glob("scratch/task-*/events.jsonl")))
    assert second.api("POST", f"/tasks/{endless}/cancel").status == 200
    wait_until(lambda: not list(worker.home.glob("scratch/task-*")))
    for number in 1, 2, endless:
        assert first.api("DELETE", f"/tasks/{number}").status == 200
    assert store.keys(site["DETONATOR_STORE"]) == []


def test_a_damaged_object_is_never_served(computer, store, site):
    front = computer("front").start()
    front.wait(front.submit(inert(1), "notes.zip"))
    [key] = [key for key in store.keys(site["DETONATOR_STORE"]) if "report.json" in key]
    store.call("PUT", f"{site['DETONATOR_STORE'].removeprefix('s3://bucket')}/{key}", b"{}")
    front.api("GET", "/tasks/1/report").refuses(500, "it is damaged")


@pytest.mark.parametrize("changes, status, cause", [
    ({"DETONATOR_QUEUE": "mysql://a:hidden@db.test/b"}, 2, "DETONATOR_QUEUE must be a URL, as in postgresql://"),
    ({"DETONATOR_STORE": "bucket/prefix"}, 2, "but must be s3://BUCKET or s3://BUCKET/PREFIX"),
    ({"DETONATOR_STORE": "", "DETONATOR_S3_ENDPOINT": ""}, 2, "a worker needs --queue and --store"),
    ({"DETONATOR_STORE": "s3://bucket/other"}, 2, "this queue's store is s3://bucket/site-"),
    ({"AWS_ACCESS_KEY_ID": ""}, 2, "needs the variables AWS_ACCESS_KEY_ID"),
    ({"AWS_SECRET_ACCESS_KEY": "hidden"}, 3, "status 403, SignatureDoesNotMatch"),
])
def test_a_wrong_setting_is_named_and_no_secret_is_shown(computer, changes, status, cause):
    worker = computer("worker")
    assert worker.call("token", "list").returncode == 0
    result = worker.call("worker", **changes)
    assert result.returncode == status and cause in result.stderr and "hidden" not in result.stderr, result.stderr


def test_doctor_tries_both_servers(computer, site):
    def finding(**changes):
        [line] = re.findall(r"^\w+ +queue .*", front.call("doctor", **changes).stdout, re.MULTILINE)
        return line

    front = computer("front", False)
    assert re.fullmatch(f"ok .* {site['DETONATOR_STORE']}/?", finding())
    assert re.match("FAIL .*SignatureDoesNotMatch", finding(AWS_SECRET_ACCESS_KEY="wrong"))
    assert re.match("FAIL .*absent", finding(DETONATOR_QUEUE=site["DETONATOR_QUEUE"].rpartition("/")[0] + "/absent"))


def test_one_command_moves_a_single_computers_state(service, computer, site):
    rule = service.commands.file("note.yar", 'rule Note { meta: score = 90 strings: $a = "only a note" condition: $a }')
    service.start().wait(service.submit(inert(1), "notes.zip", tag="old"))
    assert service.call("hunt", "--yara", rule, "--apply").returncode == 0
    task, report = service.get("/tasks/1"), service.api("GET", "/tasks/1/report").body
    service.kill()
    service.start(workers=0).submit(inert(2), "waiting.zip")
    assert "stop the service first" in service.call("migrate", **site).stderr
    service.kill()
    assert service.call("migrate", **site).stdout == "Tasks copied: 2.\n"
    assert service.call("migrate", **site).stdout == "Tasks copied: 0. There already: 2.\n"

    front = computer("front").start()
    front.token = service.token
    assert (front.get("/tasks/1"), front.api("GET", "/tasks/1/report").body) == (task, report)
    assert front.found("/search?q=tag:old") == [1] and front.wait(2)["verdict"] == "malicious"
    assert front.submit(inert(3), "new.zip") == 3 and front.wait(3)
    assert front.get("/status")["verdicts"]["malicious"] == 3

    assert front.call("backup", service.scratch / "all.tar.zst").stdout == "Tasks saved: 3.\n"
    assert service.call("restore", "all.tar.zst").stdout == "Tasks restored: 1. There already: 2.\n"
    assert "Note" in service.call("analyse", 3).stdout
