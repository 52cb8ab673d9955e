"""What is done on a sample's behalf is in its tree, and the guest's own work is not."""
import pytest

from appliance import PROGRAMS


def story(run):
    """Each process as (parent's first argument, cause, arguments)."""
    return [(p["parent"] and run.processes[p["parent"] - 1]["argv"][0], p["cause"], " ".join(p["argv"]))
            for p in run.processes]


@pytest.mark.long_on_kvm
def test_a_double_fork_and_a_thread_stay_in_the_tree(appliance):
    run = appliance.detonate(PROGRAMS / "tricks", "--", "daemonise")
    assert [(p["parent"], p["cause"], p["exe"]) for p in run.processes] == [
        (None, "sample", "/tmp/tricks"), (1, "fork", "/tmp/tricks"), (2, "spawn", "/usr/bin/touch")]
    assert (run.run["outcome"], run.files["/tmp/daemon"]["processes"]) == ("completed", [3])


@pytest.mark.long_on_kvm
def test_a_reused_pid_is_another_process(appliance):
    run = appliance.shell("for n in 1 2; do echo 4999 >/proc/sys/kernel/ns_last_pid; touch /tmp/$n; done")
    assert [process["pid"] for process in run.processes[1:]] == [5000, 5000]
    assert [run.files[f"/tmp/{n}"]["processes"] for n in (1, 2)] == [[2], [3]]


@pytest.mark.long_on_kvm
def test_systemd(appliance):
    run = appliance.shell("""cat >/etc/systemd/system/x.service <<UNIT
[Service]
ExecStart=/bin/sh -c 'sleep 2; echo served >/tmp/proof'
[Install]
WantedBy=multi-user.target
UNIT
systemctl enable --now x""")
    assert story(run)[2:] == [
        ("/bin/sh", "spawn", "systemctl enable --now x"),
        ("systemctl", "systemd", "/bin/sh -c sleep 2; echo served >/tmp/proof"),
        ("/bin/sh", "spawn", "sleep 2")]
    assert run.changes() == {
        "/etc/systemd/system/x.service": ["create", "write"],
        "/etc/systemd/system/multi-user.target.wants/x.service": ["link"],
        "/tmp/proof": ["create", "write"]}
    assert run.kept("/tmp/proof") == b"served\n"


@pytest.mark.long_on_kvm
def test_at(appliance):
    run = appliance.shell("echo 'touch /tmp/proof' | at now")
    assert ("at", "at", "sh") in story(run) and ("sh", "spawn", "touch /tmp/proof") in story(run)


@pytest.mark.long_on_kvm
def test_sudo(appliance):
    run = appliance.shell("sudo touch /root/proof", "--user", "user")
    assert [(p["exe"], p["user"]) for p in run.processes] == [
        ("/usr/bin/dash", "user"), ("/usr/bin/sudo", "root"), ("/usr/sbin/unix_chkpwd", "root"),
        ("/usr/bin/touch", "root")]
    assert run.files["/root/proof"]["processes"] == [4]


@pytest.mark.long_on_kvm
def test_cron_runs_the_samples_job_and_its_own_stays_out(appliance):
    # A restarted cron wakes at the next minute, which is when the image's hourly job is due too.
    run = appliance.shell("""systemctl stop cron; echo '* * * * * touch /tmp/proof' | crontab -
date -s 12:16:40 >/dev/null; systemctl start cron""")
    assert story(run)[-2:] == [("crontab", "cron", "/bin/sh -c touch /tmp/proof"),
                               ("/bin/sh", "spawn", "touch /tmp/proof")]
    assert "run-parts" in (run.folder / "events.jsonl").read_text().split('"event":"exec"', 1)[1]
    assert not any("run-parts" in command or "chkpwd" in command for _, _, command in story(run))
    assert run.files["/var/spool/cron/crontabs/root"]["diff"].endswith("+* * * * * touch /tmp/proof\n")
    assert run.run["outcome"] == "completed"
