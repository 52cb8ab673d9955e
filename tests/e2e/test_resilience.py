"""A sample cannot easily stop the monitor, drown it or recognise it."""
import re

import pytest

from appliance import PROGRAMS

PROOF = "echo still watched >/dev/shm/proof"


def check_still_watched(run):
    assert run.run["outcome"] == "completed"
    assert run.kept("/dev/shm/proof") == b"still watched\n"


@pytest.mark.long_on_kvm
def test_attacks_on_the_agent_are_denied_and_reported(appliance):
    run = appliance.shell(f"""agent=$(pgrep acpid)
kill -STOP $agent; head -c 1 /proc/$agent/mem; prlimit --pid $agent --nofile=0; chrt -o -p 0 $agent
echo 1000 >/proc/$agent/oom_score_adj; echo 0 >/proc/sys/kernel/ftrace_enabled; chrt -f 99 true; ./tricks unhook
kill -9 -1
{PROOF}""", "--with", PROGRAMS / "tricks")
    assert [(detail, error) for action, detail, error in run.actions() if action == "tamper"] == [
        (how, "EPERM") for how in
        ("signal", "ptrace", "resource limit", "priority", "process setting", "ftrace", "priority", "bpf")]
    assert run.stdout == "0\n"
    check_still_watched(run)


@pytest.mark.parametrize("attack", [
    pytest.param("rm -rf /usr/lib/x86_64-linux-gnu /usr/bin /usr/sbin /etc /var", id="wiped disk",
                 marks=pytest.mark.long),
    pytest.param("swapoff -a; fallocate -l 270M /big; cat /dev/zero >/rest", id="files fill the memory",
                 marks=pytest.mark.long_on_kvm),
    pytest.param("swapoff -a; tail /dev/zero", id="no memory", marks=pytest.mark.long_on_kvm),
    pytest.param("echo 1 >/sys/fs/cgroup/init.scope/cgroup.freeze", id="frozen init"),
    pytest.param("umount -l /proc; chrt -f 98 sh -c 'n=0; while [ $n -lt 9999 ]; do n=$((n+1)); done'",
                 id="no proc, and a real-time hog"),
])
@pytest.mark.long_on_kvm
def test_the_agent_survives(appliance, attack):
    check_still_watched(appliance.shell(f"{attack}\n{PROOF}"))


@pytest.mark.long
def test_a_fork_bomb_is_watched_to_the_end(appliance):
    run = appliance.shell("bash -c 'bomb() { bomb | bomb & }; bomb' 2>/dev/null; while :; do :; done",
                          "--timeout", "25")
    assert (run.run["outcome"], run.run["events_lost"]) == ("timeout", 0)
    assert len(run.processes) > 100


@pytest.mark.long_on_kvm
def test_the_guest_looks_lived_in_and_names_nobody(appliance):
    run = appliance.shell("""hostname; cut -d. -f1 /proc/uptime; wc -l </root/.bash_history
ps -eo args; env | grep -v ^SAMPLE; ls -A / /tmp /root /dev /dev/disk/by-id /run; ip link; mount
cat /proc/cpuinfo /proc/cmdline /sys/class/dmi/id/*_* /sys/block/vda/serial 2>/dev/null""")
    name, uptime, history = run.stdout.split()[:3]
    assert re.fullmatch(r"[a-z-]+\d+", name) and int(uptime) > 7 * 86400 and int(history) > 5
    assert re.findall(r"(?i).*(?:detonat|qemu|bochs|seabios|sandbox|agent|52:54:00).*", run.stdout) == []


@pytest.mark.parametrize("kind, count, left_out", [
    pytest.param("forks", 2500, ["processes not listed: 500", "memory dumps not kept: 2492"],
                 marks=pytest.mark.long),
    pytest.param("files", 5000, ["written files or versions not kept: 3000"], marks=pytest.mark.long),
    pytest.param("opens", 20000, None, marks=pytest.mark.long_on_kvm),
    pytest.param("opens", 1000000, None, marks=[pytest.mark.long, pytest.mark.any_engine]),
    ("output", 20000, ["stdout cut after byte: 65536"]),
])
@pytest.mark.long_on_kvm
def test_a_flood_is_counted_and_hides_nothing_that_follows(appliance, kind, count, left_out):
    run = appliance.detonate(PROGRAMS / "flood", "--net", "air-gapped", "--", kind, str(count))
    assert [p["invoked"] for p in run.processes[-2:]] == ["/tmp/after", "/usr/bin/nc"]
    assert run.connections() == [("tcp", "192.0.2.10", 4444, len(run.processes), "no_answer")]
    assert run.kept("/tmp/after").startswith(b"#!/bin/sh\n")
    assert (run.folder / "report.html").stat().st_size < 3_000_000
    if left_out:
        assert (run.run["truncated"], run.run["events_lost"]) == (left_out, 0)
    else:
        listed = sum(path.startswith("/tmp/noise/") for path in run.files)
        [omitted] = [int(line.split(": ")[1]) for line in run.run["truncated"] if line.startswith("files not")]
        # Once events.jsonl takes no more reads, those of the programs that follow are lost too.
        slack = 200 if run.run["events_lost"] else 0
        assert count <= listed + omitted + run.run["events_lost"] <= count + slack
