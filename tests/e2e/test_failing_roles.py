"""A role that dies, hangs or outgrows its share fails one run, with a reason, and the evidence is kept."""
import json
import os
import resource
import signal
import subprocess
import time
import uuid
from contextlib import suppress
from pathlib import Path

import pytest

import wire
from appliance import PATIENCE, descendants, events_of, roles_of, signal_each, wait_until
from service import Service, script

CGROUPS = Path("/sys/fs/cgroup")
TITLES = {"machine-kvm": "the virtual machine", "machine-emulated": "the emulated machine",
          "receiver": "the agent's receiver", "recorder": "the packet recorder", "internet": "the simulated internet"}


def check_failure(rogue, process, folder, reason):
    _, errors = process.communicate(timeout=PATIENCE)
    assert process.returncode == 3 and reason in errors and "`detonator analyse` reports its evidence" in errors
    run = rogue.analyse(folder)
    assert (run.run["outcome"], run.verdict) == ("monitor_lost", "inconclusive") and reason in run.run["reason"]
    assert "/root/before" in run.changes()


def program_of(rogue, role):
    return f"machine-{rogue.engine}" if role == "machine" else role


@pytest.mark.parametrize("role", ["machine", *(pytest.param(role, marks=pytest.mark.any_engine)
                                               for role in ("receiver", "recorder", "internet"))])
def test_a_role_dies(rogue, role):
    process, folder = rogue.linger()
    os.kill(roles_of(process.pid)[program_of(rogue, role)], signal.SIGKILL)
    check_failure(rogue, process, folder, f"{TITLES[program_of(rogue, role)]} died (Killed)")


@pytest.mark.any_engine
def test_qemu_crashes(rogue):
    process, folder = rogue.linger()
    os.kill(roles_of(process.pid)["qemu-system-x86_64"], signal.SIGSEGV)
    check_failure(rogue, process, folder, "QEMU died (Segmentation fault)")


@pytest.mark.parametrize("role", [pytest.param("machine", marks=pytest.mark.long_on_kvm),
                                  pytest.param("receiver", marks=[pytest.mark.long, pytest.mark.any_engine])])
def test_a_role_hangs(rogue, role):
    process, folder = rogue.linger()
    roles = roles_of(process.pid)
    os.kill(roles.get("qemu-system-x86_64" if role == "machine" else role) or roles["machine-kvm"], signal.SIGSTOP)
    check_failure(rogue, process, folder, f"{TITLES[program_of(rogue, role)]} did not answer in time")


@pytest.mark.any_engine
def test_a_role_runs_out_of_memory(rogue):
    process, folder = rogue.linger()
    receiver = roles_of(process.pid)["receiver"]
    assert resource.prlimit(receiver, resource.RLIMIT_AS) == (256 << 20, 256 << 20)
    resource.prlimit(receiver, resource.RLIMIT_AS, (1, 1))
    check_failure(rogue, process, folder, "the agent's receiver ran out of memory, of which it may have 256 MiB")


@pytest.mark.any_engine
def test_the_service_keeps_a_failed_attempt_until_the_task_goes(rogue):
    with Service(rogue) as service:
        service.start(image="rogue")
        files = [("file", "sample.sh", script()), ("stdin", "frames", wire.start())]
        number = service.api("POST", "/tasks", files=files, env=["SAMPLE_IN_TEST_GUEST=1", "ACT=drip"]).json["id"]
        wait_until(lambda: any(path.stat().st_size for path in service.home.glob("scratch/*/events.jsonl")))
        os.kill(roles_of(service.pids("det-worker")[0])["receiver"], signal.SIGKILL)
        wait_until(lambda: service.get(f"/tasks/{number}")["attempts"] == 2)
        [failure] = [step for step in service.get(f"/tasks/{number}")["history"] if step["event"] == "attempt_failed"]
        assert "the agent's receiver died (Killed); the evidence is in failures/1/1" in json.dumps(failure)
        assert service.call("cancel", number).returncode == 0
        assert service.wait(service.submit(script(), env="A=no marker"))["status"] == "reported"
        assert rogue.analyse(service.home / "failures/1/1").processes[0]["exe"] == "/tmp/sample"
        assert service.call("delete", number).returncode == 0
        wait_until(lambda: not (service.home / "failures/1").exists())


@pytest.mark.any_engine
def test_a_batch_runs_again_what_failed(rogue):
    arguments = ["batch", rogue.script("true"), "--net", "air-gapped", "--out", "out"]
    assert rogue.call(*arguments).returncode == 0
    [record] = rogue.scratch.glob("out/**/run.json")
    record.write_text(json.dumps({**json.loads(record.read_text()), "failed": True}))
    assert rogue.call(*arguments).returncode == 0
    assert "failed" not in json.loads(record.read_text())
    assert json.loads(Path(f"{record.parent}.failed/run.json").read_text())["failed"]


@pytest.fixture
def delegated(rogue):
    """A cgroup that is marked as systemd marks one, in which the appliance's commands start."""
    enabled = CGROUPS / "cgroup.subtree_control"
    if not os.access(enabled, os.W_OK) or not {"cpu", "memory", "pids"} <= set(enabled.read_text().split()):
        pytest.skip("it needs root, and cgroups of version 2 with their controllers, as the rig has")
    folder = CGROUPS / f"detonator-test-{uuid.uuid4().hex}"
    folder.mkdir()
    os.setxattr(folder, "user.delegate", b"1")
    rogue.prefix = ["sh", "-c", f'echo $$ >{folder}/cgroup.procs && exec "$@"', "sh"]
    yield folder
    (folder / "cgroup.kill").write_text("1")
    wait_until(lambda: "populated 0" in (folder / "cgroup.events").read_text())
    subprocess.run(["find", folder, "-type", "d", "-delete"], check=True)


def test_each_role_has_a_cgroup_where_one_is_delegated(rogue, delegated):
    process, folder = rogue.linger()
    rogue.prefix = []
    groups = {name: CGROUPS / Path(f"/proc/{pid}/cgroup").read_text().split("0::/")[1].strip()
              for name, pid in roles_of(process.pid).items() if not name.startswith("qemu")}
    assert len(set(groups.values())) == 5 and {group.parent for group in groups.values()} == {delegated}
    limits = {name: [(group / setting).read_text().strip() for setting in ("memory.max", "pids.max", "cpu.max")]
              for name, group in groups.items()}
    assert limits["receiver"] == [str(256 << 20), "1", "100000 100000"]
    assert limits[f"machine-{rogue.engine}"][0] == str((2048 + (64 if rogue.engine == "kvm" else 1536)) << 20)
    (groups["receiver"] / "memory.max").write_text("0")
    check_failure(rogue, process, folder, "the agent's receiver ran out of memory")
    assert not list(delegated.glob("role-*"))


@pytest.mark.long_on_kvm
def test_doctor_finds_the_cgroup(rogue, delegated):
    assert "ok    cgroups" in rogue.call("doctor", DETONATOR_REQUIRE_CGROUPS="yes").stdout


@pytest.mark.any_engine
def test_cgroups_can_be_required(rogue):
    result = rogue.call("run", rogue.script("true"), DETONATOR_REQUIRE_CGROUPS="yes")
    assert result.returncode == 3 and result.stderr.startswith("detonator: require-cgroups is set: /sys/fs/cgroup")


@pytest.mark.long
@pytest.mark.any_engine
def test_a_guest_that_is_slow_to_start_is_waited_for(appliance):
    """It stands still for longer than a running agent may be silent."""
    process, folder = appliance.start(appliance.script("echo ran"))
    machine = None
    while not machine and process.poll() is None:
        with suppress(OSError):
            machine = roles_of(process.pid).get("qemu-system-x86_64")
    os.kill(machine, signal.SIGSTOP)
    time.sleep(25)
    assert (folder / "events.jsonl").read_text() == ""
    os.kill(machine, signal.SIGCONT)
    assert appliance.finish(process, folder).stdout == "ran\n"


@pytest.mark.long
@pytest.mark.any_engine
def test_a_host_that_stands_still_is_not_taken_for_a_silent_agent(appliance):
    process, folder = appliance.start(appliance.script("echo >/tmp/started; sleep 3; echo ran"), "--real-time")
    wait_until(lambda: "/usr/bin/sleep" in events_of(folder))
    roles = descendants(process.pid)
    # The supervisor stops last and goes on first, so that it finds nothing waiting.
    signal_each(roles, signal.SIGSTOP)
    time.sleep(0.2)
    process.send_signal(signal.SIGSTOP)
    time.sleep(25)
    process.send_signal(signal.SIGCONT)
    time.sleep(1)
    signal_each(roles, signal.SIGCONT)
    run = appliance.finish(process, folder)
    assert (run.run["outcome"], run.stdout) == ("completed", "ran\n")
