"""The container under Podman, with no more than the chart gives a worker. `tests/run --long` builds and loads it."""
import json
import os
import shutil
import subprocess
import tempfile

import pytest

from appliance import BUILD, MARKER, PATIENCE, ROOT, SOURCES, users_home, wait_until
from cluster import needs_tools, render
from service import script

IMAGES = BUILD / "container-images"
TOKEN = "a" * 24
pytestmark = [pytest.mark.long, needs_tools,
              pytest.mark.skipif(not IMAGES.exists() or os.geteuid(), reason="it needs root, and the container loaded"),
              pytest.mark.skipif(not os.path.exists("/sys/fs/cgroup/cgroup.controllers"),
                                 reason="crun needs control groups of version 2 alone, as the rig has")]


@pytest.fixture
def podman(tmp_path):
    """Its containers are in memory, since an overlay cannot be written to the rig's own overlay."""
    subprocess.run(["mount", "-t", "tmpfs", "containers", tmp_path], check=True)
    short = tempfile.mkdtemp(dir="/run")

    def call(*words, **more):
        return subprocess.run(["podman", f"--root={tmp_path}/root", f"--runroot={short}", f"--tmpdir={short}/tmp",
                               "--storage-driver=overlay", f"--storage-opt=overlay.additionalimagestore={IMAGES}",
                               "--cgroup-manager=cgroupfs", "--events-backend=none", *words],
                              capture_output=True, text=True, timeout=4 * PATIENCE, **more)
    yield call
    print(call("logs", "detonator").stderr)
    call("rm", "--all", "--force", "--time=0")
    subprocess.run(["umount", "--lazy", "--recursive", tmp_path], check=True)
    shutil.rmtree(short)


def options_of(pod, engine, profile=ROOT / "packaging/container/seccomp.json"):
    """What a kubelet would ask of the runtime for this pod. Only the kvm engine is given that device."""
    own, [container] = pod["securityContext"], pod["containers"]
    assert container["securityContext"] == {"allowPrivilegeEscalation": False, "readOnlyRootFilesystem": True,
                                            "capabilities": {"drop": ["ALL"]}}
    assert own["seccompProfile"]["type"] == "Localhost" and own["appArmorProfile"] == {"type": "Unconfined"}
    devices = {"devices.kubevirt.io/tun": "/dev/net/tun", "devices.kubevirt.io/kvm": "/dev/kvm" * (engine == "kvm")}
    return [f"--user={own['runAsUser']}:{own['runAsGroup']}", "--cap-drop=ALL", "--read-only",
            "--read-only-tmpfs=false",
            "--tmpfs=/tmp", "--security-opt=no-new-privileges", f"--security-opt=seccomp={profile}",
            "--security-opt=apparmor=unconfined", "--network=none", "--pull=never",
            "--ulimit=nofile=4096", "--ulimit=nproc=1024",
            *(f"--device={devices[name]}" for name in container["resources"]["limits"] if devices.get(name))]


def test_it_detonates_with_the_charts_own_security_settings(request, podman, tmp_path):
    engine = request.config.getoption("engine")
    pod = render()["Deployment", "detonator-server"]["spec"]["template"]["spec"]
    state = tmp_path / "state"
    shutil.copytree(users_home() / "images/server", state / "images/server")
    shutil.copy(SOURCES / "miner-dropper.sh", state)
    (state / "talks.sh").write_bytes(script("curl -s -6 https://a.test/ip; curl -s -4 http://a.test/ip"))
    (state / "endless.sh").write_bytes(script("while :; do date; done >/dev/null"))
    subprocess.run(["chown", "-R", "10001:10001", state], check=True)
    image = podman("images", "--quiet").stdout.strip()
    given = [f"--volume={state}:/var/lib/detonator", f"--env=DETONATOR_ENGINE={engine}",
             f"--env=DETONATOR_ENV={MARKER}=1",
             "--env=DETONATOR_TIMEOUT=600", f"--env=DETONATOR_FIRST_TOKEN={TOKEN}", f"--env=DETONATOR_TOKEN={TOKEN}",
             image]

    usual = json.loads((ROOT / "packaging/container/seccomp.json").read_text())
    usual["syscalls"][-1]["names"].remove("pivot_root")
    (tmp_path / "narrower.json").write_text(json.dumps(usual))
    refused = podman("run", "--rm", *options_of(pod, engine, tmp_path / "narrower.json"), *given, "run", "talks.sh")
    assert refused.returncode == 3 and "cannot enter the jail's root" in refused.stderr, refused.stderr

    started = podman("run", "--detach", "--name=detonator", *options_of(pod, engine), *given, "serve", "--workers=1")
    assert started.returncode == 0, started.stderr
    wait_until((state / "service.url").exists)

    def detonator(*words):
        result = podman("exec", "detonator", "detonator", *words)
        assert result.returncode == 0, result.stdout + result.stderr
        return result.stdout
    detonator("submit", "miner-dropper.sh", "talks.sh", "--wait")
    miner, talker = (json.loads((state / f"tasks/{number}/report.json").read_text()) for number in (1, 2))
    assert (miner["run"]["engine"], miner["verdict"]["label"]) == (engine, "malicious")
    assert talker["run"]["stdout"].split() == ["203.0.113.74"] * 2
    print(layers := detonator("doctor"))
    assert "seccomp" in layers

    detonator("submit", "endless.sh")
    wait_until(lambda: list(state.glob("scratch/task-*/events.jsonl")))
    detonator("cancel", "3")
    wait_until(lambda: not list(state.glob("scratch/task-*")) and "Z" not in podman("top", "detonator", "state").stdout)
    assert podman("stop", "--time=600", "detonator").returncode == 0
    assert podman("inspect", "--format={{.State.ExitCode}}", "detonator").stdout == "0\n"
