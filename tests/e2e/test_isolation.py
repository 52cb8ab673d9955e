"""A run leaves nothing behind, in the guest or on the host, and sees no other run."""
import hashlib
import itertools
import json
import os
import signal
from contextlib import suppress
from pathlib import Path

import pytest

from appliance import SOURCES, descendants, events_of, wait_until

KINDS = "net", "mnt", "pid", "user"


def hash_of(path):
    """It passes over zeros, which are most of a snapshot's memory. On tmpfs, merely mapping a hole fills it."""
    digest, end, zeros = hashlib.sha256(), 0, bytes(2**18)
    with open(path, "rb", buffering=0) as file, suppress(OSError):
        while True:
            start = file.seek(end, os.SEEK_DATA) // len(zeros) * len(zeros)
            end = start + len(zeros)
            if (block := os.pread(file.fileno(), len(zeros), start)) != zeros:
                digest.update(b"%d " % start + block)
    assert end
    return digest.hexdigest()


def stored_hashes(appliance):
    return {folder / name: hash_of(folder / name) for folder in (appliance.home / "images/server", appliance.snapshot)
            for name in json.loads((folder / "manifest.json").read_text())["files"]}


def test_every_change_is_reverted(appliance):
    before = stored_hashes(appliance)
    vandal = appliance.detonate(SOURCES / "vandal.sh")
    assert vandal.stdout.split() == [
        "/", "/etc", "/usr/bin", "/root", "/home/user", "/var/log", "/tmp", "/run", "/dev", "/dev/shm", "/boot",
        "account", "program", "hostname", "setting", "address", "memory"]
    check = appliance.detonate(SOURCES / "vandal.sh", "--", "check")
    assert (check.run["outcome"], check.stdout, check.progress) == ("completed", "", "")
    assert stored_hashes(appliance) == before


@pytest.mark.long_on_kvm
def test_four_runs_at_once_see_only_themselves(appliance):
    sample = appliance.script("""echo >/tmp/mark-$1
for second in 1 2 3 4 5 6 7 8 9 10; do echo "from $1" | nc -u -b -q 0 10.24.0.255 910$1; sleep 1; done
echo /tmp/mark-*; cat /sys/class/net/eth0/statistics/rx_packets""")
    started = {number: appliance.start(sample, "--", str(number)) for number in range(1, 5)}
    wait_until(lambda: all("mark-" in events_of(folder) or process.poll() for process, folder in started.values()))
    assert [process.poll() for process, _ in started.values()] == [None] * 4
    for number, (process, folder) in started.items():
        run = appliance.finish(process, folder)
        assert run.stdout == f"/tmp/mark-{number}\n0\n"
        assert [packet.split(" > ")[1] for packet in run.packets()] == [f"10.24.0.255.910{number}: UDP, length 7"] * 10


def namespaces_of(pid):
    try:
        return {os.readlink(f"/proc/{pid}/ns/{kind}") for kind in KINDS}
    except OSError:
        return set()


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except OSError:
        return False


def host_view():
    return sorted(os.listdir("/sys/class/net")), Path("/proc/self/mountinfo").read_text()


@pytest.mark.parametrize("ending", [
    pytest.param(signal.SIGINT, id="ctrl-c", marks=pytest.mark.long_on_kvm), pytest.param(signal.SIGKILL, id="kill"),
    pytest.param("timeout", marks=pytest.mark.long_on_kvm)])
def test_nothing_is_left_on_the_host(appliance, ending, request):
    before = host_view()
    # A test runner in the background ignores SIGINT, and its children would inherit that.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    process, folder = appliance.start(appliance.script("echo >/tmp/started; sleep 9999"),
                                      "--real-time", "--timeout", "10" if ending == "timeout" else "600")
    wait_until(lambda: "/tmp/started" in events_of(folder))
    roles = descendants(process.pid)
    # While they are held open, no other run's namespaces can be given their numbers.
    for pid, kind in itertools.product(roles, KINDS):
        request.addfinalizer(open(f"/proc/{pid}/ns/{kind}").close)
    namespaces = set().union(*map(namespaces_of, roles))
    assert len(roles) >= 3 and namespaces and not namespaces & namespaces_of("self")
    assert host_view() == before

    if ending == "timeout":
        assert appliance.finish(process, folder).run["outcome"] == "timeout"
    else:
        process.send_signal(ending)
        process.communicate()
        assert process.returncode == -ending
        assert appliance.call("analyse", folder).returncode == 2
    wait_until(lambda: not any(map(is_running, roles)))
    assert not any(namespaces & namespaces_of(pid) for pid in os.listdir("/proc") if pid.isdigit() and is_running(pid))
    assert host_view() == before
