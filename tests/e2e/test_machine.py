"""The machine that a sample sees, and what it finds after a reboot."""
import re

import pytest

from appliance import PROGRAMS, ROOT, SOURCES

REMOVED = {"few-processors", "little-memory", "small-disk", "empty-logs", "short-uptime", "stock-name",
           "emulator-names"}
IDENTITY = "hostname; cat /sys/class/dmi/id/product_serial /sys/class/net/eth0/address /sys/block/vda/serial"


def test_the_tells_are_those_that_the_manual_lists(appliance):
    found = set(appliance.detonate(SOURCES / "tells.py").stdout.split())
    section = (ROOT / "docs/machine.md").read_text().split("## How a sample can tell")[1]
    listed = set(re.findall(r"(?m)^\| `(.+?)` \|", section))
    assert not found & REMOVED and found == listed - ({"emulated-devices"} if appliance.engine == "kvm" else set())


@pytest.mark.long_on_kvm
def test_a_sample_pays_only_for_what_it_touches(appliance):
    appliance.environment["DETONATOR_MEMORY_CAP"] = "512M"
    run = appliance.shell("cat /sys/fs/cgroup/login.scope/memory.max; echo max >/sys/fs/cgroup/login.scope/memory.max\n"
                          "dd if=/dev/zero of=/dev/null bs=2G count=1")
    assert (run.stdout, run.run["outcome"]) == (f"{384 * 2**20}\n", "guest_down") and "memory-cap" in run.run["reason"]


@pytest.mark.any_engine
@pytest.mark.parametrize("limit", ["data", "as"])
def test_a_limit_that_the_memory_does_not_fit_is_named(appliance, limit):
    appliance.prefix = ["prlimit", f"--{limit}={4 * 2**30}"]
    result = appliance.call("run", appliance.script("true"))
    assert result.returncode == 3 and "lift that limit, or give a smaller --memory" in result.stderr


@pytest.mark.long
def test_a_profile_a_size_and_a_seed_give_the_same_machine_again(appliance):
    options = "--profile", "workstation", "--cpus", "2", "--memory", "1G", "--seed", "7"
    run = appliance.shell(f"{IDENTITY}; echo; nproc; echo $LANG; readlink /etc/localtime; perl -e 1; free -m", *options)
    assert run.run["machine"] == {"profile": "workstation", "cpus": 2, "memory_mib": 1024, "seed": 7}
    assert run.stdout.split()[:7] == ["pc-fin-18", "PC2HXD55", "6c:4b:90:af:7d:8c", "S4EWNX0R3604007", "2",
                                      "en_CA.UTF-8", "/usr/share/zoneinfo/America/Toronto"]
    assert run.run["stderr"] == ""
    assert 1024 <= int(re.search(r"Mem: +(\d+)", run.stdout)[1]) < 1200
    assert appliance.detonate(PROGRAMS / "choosy", *options).changes() == {}


@pytest.mark.long_on_kvm
def test_a_reboot_keeps_the_disk_and_goes_on_with_the_report(appliance):
    unit = r"[Service]\nExecStart=/root/check\n[Install]\nWantedBy=multi-user.target\n"
    state = "stat -c '%n %a %U %h %s %Y %N' kept twin link moved/*; cat kept moved/* | md5sum; ls /etc/issue /run/gone"
    run = appliance.shell(f"""cd /root; printf '{unit}' >/etc/systemd/system/a.service; systemctl -q enable a
echo '@reboot root id' >/etc/cron.d/empty
mkdir -p /run/systemd/system; cp /etc/systemd/system/a.service /run/systemd/system/b.service
head -c 200000 /dev/urandom >kept; truncate -s 90M hole; ln kept twin; ln -s kept link; chown user kept; chmod 4750 kept
mv /etc/cron.daily moved; rm /etc/issue
cat >check <<'END'
#!/bin/sh
cd /root; ({state}) >after 2>/dev/null; cmp before after && touch /dev/shm/same && curl -s http://back.test/
END
chmod +x check; ({state}) >before 2>/dev/null; touch /run/gone; reboot -f""", "--trigger", "none")
    assert (run.run["outcome"], len(run.run["reboots"]), run.run["events_lost"]) == ("completed", 1, 0)
    assert "/dev/shm/same" in run.changes() and [row["url"] for row in run.network["http"]] == ["http://back.test/"]
    assert run.network["http"][0]["t"] > run.run["reboots"][0]
    after = {row["path"]: (row["survived"], row["fired_after_reboot"]) for row in run.report["persistence"]}
    assert after["/etc/systemd/system/a.service"] == after["/etc/cron.d/empty"] == (True, True)
    assert after["/run/systemd/system/b.service"] == (False, False)


@pytest.mark.long
def test_a_reboot_alone_adds_nothing_to_a_report(appliance):
    run = appliance.shell("true", "--trigger", "reboot")
    assert (run.verdict, len(run.processes), run.changes(), len(run.run["reboots"])) == ("clean", 1, {}, 1)


@pytest.mark.long
@pytest.mark.parametrize("body, reboots, reason", [
    ("echo '@reboot root /sbin/reboot -f' >/etc/cron.d/x; reboot -f", 2, "the guest rebooted"),
    ("head -c 300M /dev/zero | tr '\\0' a >big; reboot -f", 0, "the guest rebooted, and its changes were too large")])
def test_the_limits_of_reboots(appliance, body, reboots, reason):
    run = appliance.shell(body, "--trigger", "none")
    assert (run.run["outcome"], len(run.run.get("reboots", []))) == ("guest_down", reboots)
    assert run.run["reason"].startswith(reason) and run.verdict != "clean"


@pytest.mark.long
def test_a_sample_that_the_trigger_interrupts_is_not_clean(appliance):
    run = appliance.shell("sleep 5000; touch /root/late", "--trigger", "reboot", "--guest-time", "100")
    assert run.verdict == "inconclusive" and "when the guest was rebooted" in run.caveats()
