"""The state folder: snapshots that cannot be trusted, and ordinary users."""
import json
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

from appliance import BUILD, DETONATOR, PATIENCE, SOURCES, Appliance, Run
from service import Service, inert

NOBODY = 65534


def cut_off(snapshot):
    os.truncate(snapshot / "state", 100)


def change_a_byte(snapshot):
    dates = os.stat(snapshot / "state")
    with open(snapshot / "state", "r+b") as state:
        first = state.read(200)
        state.seek(0)
        state.write(first[:-1] + bytes([first[-1] ^ 1]))
    os.utime(snapshot / "state", ns=(dates.st_atime_ns, dates.st_mtime_ns))


def make_stale(snapshot):
    manifest = json.loads((snapshot / "manifest.json").read_text())
    (snapshot / "manifest.json").write_text(json.dumps({**manifest, "key": "0" * 64}))


@pytest.mark.parametrize("damage, why", [
    pytest.param(cut_off, "has the wrong size", marks=pytest.mark.long),
    pytest.param(change_a_byte, "was changed", marks=pytest.mark.long),
    pytest.param(make_stale, "out of date", marks=pytest.mark.long),
])
def test_a_bad_snapshot_is_rebuilt_once(appliance, damage, why):
    (appliance.snapshot / "state").chmod(0o644)
    damage(appliance.snapshot)
    sample = appliance.script("echo ran")
    runs = [appliance.finish(*started) for started in [appliance.start(sample), appliance.start(sample)]]
    progress = "".join(run.progress for run in runs)
    assert progress.count("to take its snapshot") == 1 and why in progress
    assert [run.stdout for run in runs] == ["ran\n", "ran\n"]


def test_the_store_works_on_this_file_system():
    """In the rig, that is overlayfs, as it is in many containers."""
    subprocess.run([BUILD / "tests/unit/test_store"], check=True, timeout=PATIENCE)


@pytest.fixture
def as_nobody(appliance):
    """Calls a copy of the programs as nobody, who has an empty state folder."""
    if os.geteuid() != 0:
        pytest.skip("every other test is already run by an ordinary user")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for part in "bin", "libexec", "share":
            shutil.copytree(BUILD / part, folder / part)
        shutil.copy(SOURCES / "dropper.sh", folder)

        def call(*arguments):
            subprocess.run(["chown", "-R", f"{NOBODY}:{NOBODY}", folder], check=True)
            return subprocess.run([folder / "bin/detonator", *arguments], user=NOBODY, group=NOBODY, extra_groups=[],
                                  env={**appliance.environment, "DETONATOR_HOME": "home"}, cwd=folder,
                                  capture_output=True, text=True, timeout=PATIENCE)

        yield folder, call


def is_open_to_all(device):
    return os.stat(device).st_mode & 0o006 == 0o006


@pytest.mark.long_on_kvm
def test_an_ordinary_user_can_detonate(appliance, as_nobody, dropper_run):
    for device in ["/dev/net/tun"] + ["/dev/kvm"] * (appliance.engine == "kvm"):
        if not is_open_to_all(device):
            pytest.skip(f"{device} is closed to ordinary users here; the rig's is open")
    folder, call = as_nobody
    (folder / "home").mkdir()
    subprocess.run(["cp", "-rL", appliance.home / "images", appliance.home / "snapshots", folder / "home"], check=True)
    run = Run(folder / "run", call("run", "dropper.sh", "--out", "run", "--", "-x"))
    assert (run.tree(), run.progress) == (dropper_run.tree(), "")
    assert run.connections() == [("tcp", "192.0.2.10", 4444, 7, "connected")]


@pytest.mark.long_on_kvm
def test_doctor_names_what_an_ordinary_user_lacks(as_nobody):
    _, call = as_nobody
    result = call("doctor")
    assert result.returncode == 3
    assert "ok    jail" in result.stdout and "to mend: detonator image build" in result.stdout
    assert ("to mend: sudo chmod 666 /dev/net/tun" in result.stdout) == (not is_open_to_all("/dev/net/tun"))


@pytest.mark.any_engine
def test_the_service_leaves_root_for_the_owner_of_its_state(rogue, as_nobody):
    folder, call = as_nobody
    (folder / "home").mkdir()
    subprocess.run(["cp", "-r", rogue.home / "images", folder / "home"], check=True)
    with Service(Appliance(folder / "none", rogue.engine, folder), folder / "home") as service:
        call("--version")
        service.program = folder / "bin/detonator"
        service.start(image="rogue")
        service.drop("a.zip", inert("a"))
        assert [result["status"] for result in service.results(1).values()] == ["reported"]
        for pid in service.process.pid, *service.pids("det-"):
            status = Path(f"/proc/{pid}/status").read_text()
            assert "Uid:" + f"\t{NOBODY}" * 4 in status and "CapPrm:\t" + "0" * 16 in status
        assert {path.lstat().st_uid for path in service.home.rglob("*")} == {NOBODY} and not service.log("warning")


@pytest.mark.any_engine
def test_an_unreadable_file_is_refused(as_nobody):
    folder, call = as_nobody
    (folder / "dropper.sh").chmod(0)
    result = call("run", "dropper.sh")
    assert (result.returncode, result.stderr) == (2, "detonator: cannot read dropper.sh: Permission denied\n")


@pytest.mark.any_engine
def test_a_run_survives_the_replacement_of_its_program(appliance):
    installation = appliance.scratch / "installation"
    (installation / "bin").mkdir(parents=True)
    for folder in "libexec", "share":
        (installation / folder).symlink_to(BUILD / folder)
    program = shutil.copy(DETONATOR, installation / "bin")
    process = subprocess.Popen([program, "run", appliance.script("true")], env=appliance.environment)
    os.unlink(program)
    assert process.wait(timeout=PATIENCE) == 0
