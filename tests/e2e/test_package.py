"""The Debian package and `cmake --install`, used with the source tree out of reach."""
import json
import os
import re
import subprocess

import pytest

import rogue
import wire
from appliance import BUILD, DETONATOR, MARKER, ROOT

pytestmark = pytest.mark.any_engine
PACKAGING = ROOT / "packaging"
HELP = subprocess.run([DETONATOR, "--help"], capture_output=True, text=True).stdout
COMMANDS = re.findall(r"^  ([a-z]+(?: [a-z]+)?)\b", HELP, re.MULTILINE)

# What is installed goes into overlays, which end with this mount namespace.
SCRATCH_SYSTEM = f"""set -eu
mkdir changes && mount -t tmpfs changes changes
for folder in usr etc var; do
    mkdir changes/$folder changes/$folder.work
    mount -t overlay -o lowerdir=/$folder,upperdir=changes/$folder,workdir=changes/$folder.work overlay /$folder
done
mount -t tmpfs run /run
mount -t tmpfs net /dev/net && mknod -m 666 /dev/net/tun c 10 200  # as udev would
hide_sources() {{ cd /var/tmp; for tree in {ROOT} "$@"; do mount -t tmpfs hidden "$tree"; done; }}
printf '#!/bin/sh\\necho ran >/tmp/made\\n' >/var/tmp/sample.sh
"""


def in_scratch_system(folder, commands):
    if os.geteuid() != 0:
        pytest.skip("installing into a mount namespace needs root")
    result = subprocess.run(["unshare", "--mount", "bash", "-c", SCRATCH_SYSTEM + commands], cwd=folder, text=True,
                            env={"PATH": "/usr/local/bin:/usr/sbin:/usr/bin"}, capture_output=True, timeout=7200)
    assert result.returncode == 0, result.stdout[-2000:] + result.stderr
    return result.stdout


# The tiny guest sends its input as the agent's frames. Any other has no use for it.
TINY_RUN = f"--env {MARKER}=1 --env ACT=spin --stdin /var/lib/detonator/images/frames"


def install_tiny_guest(folder):
    rogue.install(folder)
    (folder / "images/frames").write_bytes(
        wire.start() + wire.event(3, wire.WRITE, b"/tmp/made") + wire.status(3000, last=True))


def check_report(path):
    report = json.loads(path.read_text())
    assert report["run"]["outcome"] == "completed"
    assert "/tmp/made" in [file["path"] for file in report["files"]]


@pytest.mark.parametrize("image", ["rogue", pytest.param("server", marks=pytest.mark.long)])
def test_the_package_detonates_and_its_removal_keeps_the_results(package, tmp_path, image):
    """The tiny guest stands in where there is no time to build an image."""
    install_tiny_guest(tmp_path)
    output = in_scratch_system(tmp_path, f"""
dpkg --install {package}
systemd-analyze verify detonator.service detonator-worker.service 2>&1
cp -r images /var/lib/detonator; chown -R detonator: /var/lib/detonator
hide_sources
mkdir -m 700 closed; cd closed  # as an administrator's home is, under sudo -u
setpriv --reuid detonator --regid detonator --init-groups sh -ec '
    detonator image build {image}; detonator token create first; cd /var/tmp
    detonator run --engine emulated --image {image} {TINY_RUN} sample.sh'
dpkg --purge detonator
test ! -e /usr/bin/detonator -a ! -e /usr/share/detonator -a -s /var/lib/detonator/queue.db
cp /var/lib/detonator/runs/*/report.json {tmp_path}""")
    check_report(tmp_path / "report.json")
    assert ".service:" not in output


def test_the_package_names_what_it_needs_and_has_no_link_out(package):
    depends = subprocess.check_output(["dpkg-deb", "--field", package, "Depends"], text=True)
    assert {"libseccomp2", "libpq5", "qemu-system-x86", "erofs-utils"} <= set(re.findall(r"[\w.+-]+", depends))
    listing = subprocess.check_output(["dpkg-deb", "--contents", package], text=True)
    assert all(link.startswith("libdetonator.so") for link in re.findall(r" -> (.*)", listing))
    assert "root/root" in listing and "webui-static/parts.js" in listing


@pytest.mark.long
def test_a_clone_builds_installs_and_detonates(tmp_path):
    in_scratch_system(tmp_path, f"""
git -c safe.directory='*' clone -q file://{ROOT} clone
cmake -S clone -B clone/build -G Ninja && ninja -C clone/build && cmake --install clone/build
hide_sources {tmp_path}/clone
export DETONATOR_HOME={tmp_path}/state
detonator image build
detonator run --engine emulated sample.sh --out {tmp_path}/run""")
    check_report(tmp_path / "run/report.json")


def test_a_finished_build_has_nothing_to_do():
    """./detonate asks in this way at each call, and announces a build otherwise."""
    assert "no work to do" in subprocess.check_output(["ninja", "-C", BUILD, "-n"], text=True)


def test_the_manual_page_has_every_command():
    result = subprocess.run(["man", "--warnings", "-l", PACKAGING / "detonator.1"], capture_output=True, text=True,
                            env={**os.environ, "MANWIDTH": "200"})
    assert result.stderr == "" and len(COMMANDS) > 25
    assert [command for command in COMMANDS if command not in result.stdout] == []


@pytest.mark.parametrize("line, choices", [
    ("re", "rerun restore"), ("image ", "build import export publish fetch list remove"), ("lab d", "down"),
    ("run a --gu", "--guest-time"),
    ("worker --s3", "--s3-endpoint"), ("token create --r", "--read-only"), ("run --net a", "air-gapped"), ("run ", "")])
def test_the_shell_completes_commands_options_and_values(line, choices):
    result = subprocess.run(
        ["bash", "-c", '. "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _detonator "$1"; echo "${COMPREPLY[@]}"',
         PACKAGING / "completion.bash", DETONATOR, *line.split(" ")], capture_output=True, text=True)
    assert (result.stdout.strip(), result.stderr) == (choices, "")


def test_every_example_in_the_configuration_is_a_setting(appliance):
    text, count = re.subn(r"^#(?=[a-z0-9-]+ = )", "", (PACKAGING / "detonator.conf").read_text(), flags=re.MULTILINE)
    appliance.file("detonator.conf", text)
    result = appliance.call("image", "list", DETONATOR_HOME=str(appliance.scratch))
    assert count > 15 and (result.returncode, result.stderr) == (0, "")


CHECK_UNIT = """[Unit]
Requires=detonator.service
After=detonator.service
SuccessAction=exit-force
FailureAction=exit-force
[Service]
Type=oneshot
ExecStart=sh -c 'until [ -e /var/lib/detonator/service.url ] || ! systemctl -q is-active detonator; do sleep 1; done'
ExecStart=-runuser -u detonator -- detonator submit /usr/bin/true --wait --json {options}
ExecStart=systemctl show detonator --property ActiveState
StandardOutput=append:{folder}/output
StandardError=append:{folder}/errors
"""


@pytest.mark.long
def test_the_hardened_unit_runs_a_guest_under_systemd(package, tmp_path):
    """systemd runs in the rig, whose writes are thrown away. The guest is the tiny one, which boots at once."""
    install_tiny_guest(tmp_path)
    (tmp_path / "check.service").write_text(CHECK_UNIT.format(folder=tmp_path, options=TINY_RUN))
    subprocess.run([ROOT / "tests/rig/rig", "--rw", tmp_path, "sh", "-ec", f"""
PATH=$PATH:/usr/sbin; dpkg --install {package}; cd {tmp_path}
cp -r images /var/lib/detonator; chown -R detonator: /var/lib/detonator; cp check.service /etc/systemd/system
printf '%s = %s\\n' engine kvm image rogue require-cgroups yes no-auth yes min-free 1M >>/etc/detonator/detonator.conf
mkdir /etc/systemd/system/detonator.service.d /sys/fs/cgroup/inner
printf '[Service]\\nStandardError=append:{tmp_path}/log\\nRestart=no\\n' >/etc/systemd/system/detonator.service.d/a.conf
for name in setup setup-dev; do ln -sf /dev/null /etc/systemd/system/systemd-tmpfiles-$name.service; done
container=test unshare --pid --fork --mount-proc sh -c 'echo 0 >/sys/fs/cgroup/inner/cgroup.procs
exec unshare --cgroup sh -c "umount /sys/fs/cgroup; mount -t cgroup2 cgroup /sys/fs/cgroup
exec /lib/systemd/systemd --unit=check.service --show-status=no"'"""], timeout=1800)
    output = (tmp_path / "output").read_text()
    assert '"outcome": "completed"' in output and "ActiveState=active" in output, (tmp_path / "log").read_text()
