"""Live guests: looking around, checkpoints, forks, and what is left when a process dies."""
import os
import pty
import random
import select
import signal
import subprocess
from pathlib import Path

import pytest

from appliance import DETONATOR, PATIENCE, PROGRAMS, descendants, roles_of, wait_until
from live import Guest, end_all, listed


@pytest.fixture(autouse=True)
def nothing_is_left(appliance):
    yield
    end_all(appliance)


@pytest.fixture
def guest(appliance):
    return Guest.start(appliance)


def answering(appliance, command):
    return "--responses", appliance.file(f"{len(command)}.txt", f'format 1\nc2.badhost.test/task text "{command}"\n')


def test_an_implant_is_forked_to_get_two_commands(appliance):
    parent = Guest.start(appliance, PROGRAMS / "choosy", "--pause-at", "network", "--trigger", "none")
    parent.do("checkpoint", "before")
    assert (parent.row()["state"], parent.row()["checkpoints"]) == ("paused", ["before"])
    assert (parent.folder / "checkpoints/before/pages").stat().st_size < 64 * 2**20
    runs = []
    for name, words in ("one", []), ("another", ["before"]):
        fork = parent.fork(*words, *answering(appliance, f"touch /root/{name}"))
        fork.do("wait")
        runs.append(run := fork.end())
        assert list(run.changes()) == ["/etc/cron.d/sync", f"/root/{name}"]
        assert [query["query"] for query in run.network["dns"] if query["type"] == "A"] == ["c2.badhost.test"]
        assert (run.run["outcome"], run.run["events_lost"], run.run["truncated"]) == ("completed", 0, [])
    cookies = {(run.folder / "capture.pcap").read_bytes().split(b"Cookie: ")[1].split()[0] for run in runs}
    assert len(cookies) == 2
    difference = appliance.call("diff", *(run.folder for run in runs))
    assert difference.returncode == 1 and "/root/another" in difference.stdout and "cron.d" not in difference.stdout
    assert parent.end().network["dns"] == []


@pytest.mark.long_on_kvm
def test_a_forks_cron_job_fires_after_a_real_reboot(appliance):
    parent = Guest.start(appliance, PROGRAMS / "choosy", "--pause-at", "network", "--trigger", "none")
    fork = parent.fork("--trigger", "reboot", *answering(appliance, "cp /proc/sys/kernel/random/boot_id /root"))
    fork.do("wait")
    fork.do("checkpoint", "after")
    fork.do("restore", "after")
    before, now = fork.shell("cat /root/boot_id /proc/sys/kernel/random/boot_id; test -e /root/came-back").split()
    run = fork.end()
    assert before != now and len(run.run["reboots"]) == 1
    assert run.report["persistence"] == [
        {"kind": "cron", "path": "/etc/cron.d/sync", "fired": True, "survived": True, "fired_after_reboot": True}]
    assert [(each["cause"], each["argv"][0]) for each in run.processes if each["t"] > 10] == [
        ("cron", "/bin/sh"), ("spawn", "touch")]


def test_commands_and_files_pass_whole(appliance, guest):
    content = random.Random(1).randbytes(300_000)
    result = guest.pipe(content, "sh", "-c", "cat; echo said >&2; exit 7")
    assert (result.returncode, result.stdout, result.stderr) == (7, content, b"said\n")
    guest.do("put", appliance.file("a b", content), "/root")
    guest.do("get", "/root/a b", "back")
    assert (appliance.scratch / "back").read_bytes() == content
    assert guest.shell("id -un", "--user", "user") == "user\n"


@pytest.mark.long_on_kvm
@pytest.mark.parametrize("words, status, said", [
    (["exec", "--", "no-such"], 127, "no-such: No such file"), (["exec", "--", "sh", "-c", "kill -9 $$"], 137, ""),
    (["exec", "--user", "nobody2", "--", "id"], 125, "no such user"), (["get", "/no"], 2, "/no: No such file"),
    (["shell"], 2, "needs a terminal"), (["restore", "never"], 2, 'no checkpoint "never"'),
    (["checkpoint", "../up"], 2, "a checkpoint's name"), (["fork", "--net", "full"], 2, "allow-full"),
    (["fork", "--user", "user"], 2, "no option --user")])
def test_a_mistake_is_named_and_harms_nothing(appliance, guest, words, status, said):
    result = guest.call(*words)
    assert result.returncode == status and said in result.stderr
    assert guest.shell("echo alive") == "alive\n" and len(listed(appliance)) == 1


@pytest.mark.long_on_kvm
def test_the_analysts_work_is_listed_and_not_judged(guest):
    work = "curl -s http://mine.test/ >/dev/null; echo '* * * * * root touch /tmp/mine' >/etc/cron.d/x; cat /etc/shadow"
    guest.shell(work)
    guest.do("wait", "--guest-time", "130")
    guest.shell("test -e /tmp/mine")
    run = guest.end("report")
    assert (run.verdict, run.changes(), run.connections(), run.network["dns"], len(run.processes)) == (
        "clean", {}, [], [], 1)
    assert "cat /etc/shadow" in [row["command"] for row in run.run["live"]["commands"]]
    guest.shell(work, "--as-sample")
    guest.do("wait")
    run = guest.end()
    assert run.verdict != "clean" and "/etc/cron.d/x" in run.changes() and run.processes[1]["cause"] == "analyst"
    assert [act["as_sample"] for act in run.run["live"]["acts"]] == [False, False, True]


@pytest.mark.long_on_kvm
@pytest.mark.parametrize("command, doubt", [
    ("true", "the analyst ended it"), ("pkill -f sample.s[h]", "sent a signal")])
def test_a_sample_that_the_analyst_cuts_short_is_not_clean(appliance, command, doubt):
    guest = Guest.start(appliance, appliance.script("echo >/tmp/up; while :; do :; done"))
    guest.shell(f"until test -e /tmp/up; do sleep 0.1; done; {command}")
    if command != "true":
        guest.do("wait")
    run = guest.end()
    assert run.verdict == "inconclusive" and doubt in run.run["reason"] + run.caveats()


@pytest.mark.long_on_kvm
def test_time_stands_in_a_pause_and_is_skipped_on_request(guest):
    guest.do("wait")
    guest.do("pause")
    paused = guest.row()["guest_seconds"]
    assert "resume it first" in guest.call("exec", "--", "true").stderr and guest.row()["guest_seconds"] == paused
    guest.do("resume")
    guest.do("wait", "--guest-time", "5000")
    assert 5000 < guest.row()["guest_seconds"] < 5000 + PATIENCE


@pytest.mark.long_on_kvm
def test_a_restore_goes_back_and_keeps_what_it_leaves(appliance, guest):
    guest.shell("echo first >/root/a")
    guest.do("checkpoint", "first")
    guest.shell("echo second >/root/a", "--as-sample")
    guest.do("restore", "first")
    assert guest.shell("cat /root/a") == "first\n"
    run = guest.end()
    assert run.changes() == {} and list(appliance.analyse(run.folder / "abandoned/1").changes()) == ["/root/a"]
    assert listed(appliance) == []


@pytest.mark.long_on_kvm
def test_a_checkpoint_opens_in_another_state_folder(appliance, guest):
    guest.shell("echo carried >/root/a")
    guest.do("checkpoint", "first")
    guest.do("export", "first", "saved")
    end_all(appliance)
    other = type(appliance)(appliance.scratch / "other", appliance.engine, appliance.scratch)
    try:
        assert Guest(other, other.call("guest", "import", "saved")).shell("cat /root/a") == "carried\n"
        os.truncate(appliance.scratch / "saved", 3_000_000)
        result = other.call("guest", "import", "saved")
        assert result.returncode == 2 and "cut short" in result.stderr and len(listed(other)) == 1
    finally:
        end_all(other)
        subprocess.run(["rm", "-rf", other.home, appliance.scratch / "saved"])


def is_alive(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rsplit(") ", 1)[1][0] != "Z"
    except OSError:
        return False


@pytest.mark.parametrize("victim", ["supervisor", *(pytest.param(name, marks=pytest.mark.long_on_kvm) for name in (
    "machine", "qemu", "receiver", "recorder", "internet"))])
def test_killing_any_process_leaks_nothing_and_the_checkpoint_opens(appliance, guest, victim):
    guest.shell("echo kept >/root/a")
    guest.do("checkpoint", "last")
    supervisor = guest.supervisor()
    pids = [supervisor, *descendants(supervisor)]
    os.kill(next((pid for name, pid in roles_of(supervisor).items() if name.startswith(victim)), supervisor),
            signal.SIGKILL)
    wait_until(lambda: not any(map(is_alive, pids)))
    assert guest.row()["state"] == "stopped" and "has stopped" in guest.call("exec", "--", "true").stderr
    run = guest.end("report")
    assert (run.run["outcome"], run.verdict) == ("monitor_lost", "inconclusive")
    guest.do("restore", "last")
    assert guest.shell("cat /root/a") == "kept\n"


@pytest.mark.long_on_kvm
def test_the_limits_of_time_room_and_number(appliance):
    appliance.environment |= {"DETONATOR_MAX_GUESTS": "1", "DETONATOR_GUEST_QUOTA": "1M"}
    guest = Guest.start(appliance)
    assert "guest-quota" in guest.call("checkpoint", "a").stderr
    assert "max-guests" in appliance.call("guest", "start").stderr
    guest.end()
    guest = Guest.start(appliance, "--lifetime", "1")
    wait_until(lambda: guest.row()["state"] == "stopped")
    assert "--lifetime" in guest.row()["stopped"] and guest.end().processes


@pytest.mark.long_on_kvm
def test_a_shell_has_a_terminal_that_the_guest_cannot_misuse(appliance, guest):
    ours, theirs = pty.openpty()
    process = subprocess.Popen([DETONATOR, "guest", "shell", guest.id], env=appliance.environment, stdin=theirs,
                               stdout=theirs, stderr=theirs)
    shown = b""
    for awaited, typed in ((b"# ", rb"tty; printf '\033]52;c;aGk=\a\033[6n\033[31m%s\n' re''d"), (b"mred", b"exit 4")):
        while awaited not in shown:
            assert select.select([ours], [], [], PATIENCE)[0]
            shown += os.read(ours, 4096)
        os.write(ours, typed + b"\r")
    assert process.wait(PATIENCE) == 4
    assert b"/dev/pts/" in shown and b"\n\x1b[31mred" in shown and b"\x1b]" not in shown and b"\x1b[6n" not in shown
