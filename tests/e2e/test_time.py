"""Idle time is skipped, and only idle time; persistence is watched until it fires, or is set off."""
import json

import pytest

from appliance import PROGRAMS, SOURCES

CLOCK = "--clock", "2031-04-01T09:30:20Z"


def fired(run):
    return {row["path"]: row["fired"] for row in run.report["persistence"]}


def test_every_way_of_waiting_is_skipped_and_every_clock_agrees(appliance):
    run = appliance.detonate(PROGRAMS / "waits", "--guest-time", "1000")
    moved = {name: list(map(float, clocks)) for name, *clocks in map(str.split, run.stdout.splitlines())}
    assert list(moved) == ["nanosleep", "date", "poll", "epoll", "timerfd", "futex", "alarm", "socket"]
    for name, (*clocks, tsc) in moved.items():
        assert 100 <= clocks[1] < (113 if name == "socket" else 102), name
        assert clocks == pytest.approx([clocks[1]] * 4, abs=0.1) and tsc == pytest.approx(clocks[1], rel=0.1), name
    assert run.run["outcome"] == "completed" and 750 < run.run["skipped_seconds"] < run.run["guest_seconds"]
    # What the kernel's housekeeping leaves of an idle guest's timers.
    assert 8 <= run.run["skips"] < 1.5 * run.run["guest_seconds"]


def test_real_time_skips_nothing(appliance):
    run = appliance.shell("sleep 3", "--real-time")
    assert (run.run["skips"], run.run["options"]["real_time"]) == (0, True)
    assert 3 <= run.run["guest_seconds"] and 3 <= run.run["wall_seconds"]


def test_a_sleep_past_the_limit_is_watched_for_all_of_it(appliance):
    run = appliance.shell("sleep 200; echo >/tmp/soon; sleep 9999; echo >/tmp/late", "--guest-time", "250")
    assert (run.run["outcome"], run.run["limit"], list(run.changes())) == ("timeout", "guest-time", ["/tmp/soon"])
    assert 250 <= run.run["guest_seconds"] < 260 and 200 <= run.files["/tmp/soon"]["t"] < 210


@pytest.mark.long_on_kvm
def test_no_reply_is_skipped_over(appliance):
    responses = appliance.file("responses", f"a.test file {appliance.file('large', bytes(3 << 20))}\n")
    run = appliance.shell("""for turn in 1 2 3; do
    curl -s --max-time 90 https://a.test/ | wc -c; nc -w 1 mail.test 25 | head -c 4; echo; sleep 100
done; cat /usr/bin/perl /usr/bin/ssh >/dev/null""", "--responses", responses)
    assert run.stdout == f"{3 << 20}\n220 \n" * 3
    assert run.run["guest_seconds"] >= 303 and 200 < run.run["skipped_seconds"] < 307  # only what it waited for


@pytest.mark.parametrize("hours", [pytest.param(0.1, marks=pytest.mark.long_on_kvm),
                                   pytest.param(24, marks=[pytest.mark.long, pytest.mark.any_engine])])
def test_beacons_have_a_count_and_a_period(appliance, hours):
    period, count = (3600, 24) if hours == 24 else (60, 6)
    run = appliance.shell(f"while :; do wget -qO- http://beacon.test/in; sleep {period}; done",
                          "--guest-time", str(hours * 3600))
    [beacon] = run.network["beacons"]
    assert (beacon["name"], beacon["dport"], beacon["count"]) == ("beacon.test", 80, count)
    assert beacon["period"] == pytest.approx(period, abs=3)
    assert f"It beaconed to beacon.test every {beacon['period']:.0f} s ({count} times)." in run.summary


@pytest.mark.parametrize("install, path, delay", [
    ("echo '45 9 * * * touch /tmp/proof' | crontab -", "/var/spool/cron/crontabs/root", 880),
    pytest.param("echo 'touch /tmp/proof' | at 09:50", None, 1180, marks=pytest.mark.long_on_kvm),
    pytest.param("printf '#!/bin/sh\\ntouch /tmp/proof' >/etc/cron.hourly/x; chmod +x /etc/cron.hourly/x",
                 "/etc/cron.hourly/x", 2800, marks=pytest.mark.long_on_kvm),
    pytest.param("""cd /etc/systemd/system; printf '[Timer]\\nOnCalendar=10:00\\n' >x.timer
printf '[Service]\\nExecStart=/usr/bin/touch /tmp/proof\\n' >x.service""", "/etc/systemd/system/x.timer", 1780,
                 marks=pytest.mark.long_on_kvm),
], ids=["cron", "at", "cron.hourly", "timer"])
@pytest.mark.long_on_kvm
def test_a_first_firing_within_a_day_is_waited_for(appliance, install, path, delay):
    run = appliance.shell(install, *CLOCK)
    assert delay - 1 <= run.files["/tmp/proof"]["t"] < delay + 90 and run.run["guest_seconds"] < delay + 200
    assert run.run["outcome"] == "completed" and set(fired(run).values()) == {True}
    assert path in (None, *fired(run))


@pytest.mark.any_engine
def test_a_chosen_guest_time_holds_and_each_file_has_its_own_answer(appliance):
    run = appliance.shell("""echo '*/2 * * * * root touch /tmp/often' >/etc/cron.d/often
echo '45 9 * * * root touch /tmp/often /tmp/later' >/etc/cron.d/later""", *CLOCK, "--guest-time", "300")
    assert fired(run) == {"/etc/cron.d/often": True, "/etc/cron.d/later": False}
    assert sum(process["cause"] == "cron" for process in run.processes) in (2, 3) and run.run["guest_seconds"] < 301


@pytest.mark.any_engine
def test_a_firing_after_a_day_is_not_waited_for(appliance):
    run = appliance.shell("echo '0 0 1 1 * touch /tmp/proof' | crontab -", *CLOCK)
    assert list(fired(run).values()) == [False] and 600 <= run.run["guest_seconds"] < 601


PERSISTENCE = """echo '@reboot user touch /tmp/cron' >/etc/cron.d/x
printf '[Service]\\nExecStart=/usr/bin/touch /tmp/unit\\n' >/etc/systemd/system/x.service
printf '#!/bin/sh\\ntouch /tmp/rc' >/etc/rc.local; chmod +x /etc/rc.local
echo 'touch /tmp/bashrc' >>/home/user/.bashrc
echo 'touch /tmp/profile' >/etc/profile.d/x.sh
"""
BY_BOOT = {"/etc/cron.d/x": ("cron", "user"), "/etc/systemd/system/x.service": ("unit", "root"),
           "/etc/rc.local": ("rc", "root")}
BY_LOGIN = {"/home/user/.bashrc": ("bashrc", "user"), "/etc/profile.d/x.sh": ("profile", "root")}


@pytest.mark.parametrize("options, rest, expected", [
    pytest.param([], "", BY_BOOT | BY_LOGIN, id="default", marks=pytest.mark.long_on_kvm),
    pytest.param(["--trigger", "Login"], "sleep 9999", BY_LOGIN, id="login, beside a daemon",
                 marks=pytest.mark.any_engine),
    pytest.param(["--trigger", "none"], "", {}, id="none", marks=pytest.mark.any_engine)])
def test_triggers(appliance, options, rest, expected):
    run = appliance.shell(PERSISTENCE + rest, "--guest-time", "70", *options)
    assert fired(run) == {path: path in expected for path in BY_BOOT | BY_LOGIN}
    assert {(p["argv"][1], p["user"]) for p in run.processes if p["exe"] == "/usr/bin/touch"} == {
        (f"/tmp/{name}", user) for name, user in expected.values()}
    assert {p["exe"].rpartition("/")[2] for p in run.processes} <= {"dash", "bash", "touch", "chmod", "sleep"}
    assert {p["parent"] for p in run.processes if p["cause"] in ("boot", "login", "systemd")} <= {1}


@pytest.mark.any_engine
def test_a_report_has_what_repeats_it(appliance):
    sample = appliance.script('touch "/tmp/$(date +%F)-$A-$1"')
    first = appliance.detonate(sample, "--env", "A=b", "--user", "user", "--trigger", "boot", "--", "c")
    options = first.run["options"]
    again = appliance.detonate(
        sample, "--clock", first.run["clock"], "--image", first.run["image"]["name"], "--net", first.run["net"],
        "--user", options["user"], "--trigger", options["trigger"], "--timeout", str(options["timeout"]),
        *(word for variable in options["env"][1:] for word in ("--env", variable)), "--", *options["arguments"])
    assert (again.changes(), again.run["options"], again.run["clock"]) == (first.changes(), options, first.run["clock"])
    assert again.report["behaviour_digest"] == first.report["behaviour_digest"]


@pytest.mark.any_engine
def test_a_batch_lists_what_came_and_went(appliance):
    sample = appliance.script("touch /tmp/always; case $(cat /proc/sys/kernel/random/uuid) in [0-7]*) id;; esac")
    for repeat in range(4, 40, 4):
        result = appliance.call("batch", sample, "--net", "air-gapped", "--out", "out", "--repeat", str(repeat),
                                "--env", "SAMPLE_IN_TEST_GUEST=1")
        mode = json.loads((appliance.scratch / "out/batch.json").read_text())["samples"][0]["modes"]["air-gapped"]
        if not mode["stable"]:
            break
    [item] = mode["unsteady"]
    assert (item["kind"], item["what"]) == ("program", "/usr/bin/id") and 0 < item["seen"] < mode["repeats"] == repeat
    assert "(1 came and went)" in result.stdout


@pytest.mark.long
@pytest.mark.parametrize("sample", [SOURCES / "dropper.sh", SOURCES / "dropper.py", PROGRAMS / "dropper-static",
                                    PROGRAMS / "dropper-dynamic", PROGRAMS / "routes", SOURCES / "talker.py",
                                    SOURCES / "miner-dropper.sh"], ids=lambda path: path.name)
def test_twenty_runs_under_load_have_one_digest(request, appliance, sample):
    runs = []
    for _ in range(5):
        runs += [appliance.finish(*started) for started in [appliance.start(sample) for _ in range(4)]]
    assert [appliance.call("diff", runs[0].folder, run.folder).stdout for run in runs
            if run.report["behaviour_digest"] != runs[0].report["behaviour_digest"]] == []

    # The emulator cannot boot inside the rig, so whichever engine's test ends later compares the two.
    if folder := request.config.getoption("behaviours"):
        (folder / f".{sample.name}.{appliance.engine}").write_text(json.dumps(runs[0].report["behaviour"]))
        (folder / f".{sample.name}.{appliance.engine}").rename(folder / f"{sample.name}.{appliance.engine}")
        for other in folder.glob(f"{sample.name}.*"):
            assert json.loads(other.read_text()) == runs[0].report["behaviour"], other.name
