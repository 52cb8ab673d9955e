"""Every way for a run to end has its outcome and its reason, and keeps the evidence."""
import pytest

from appliance import PROGRAMS


@pytest.mark.parametrize("command, reason", [
    ("echo b >/proc/sysrq-trigger", "the guest rebooted"),
    ("poweroff -f", "the guest powered off"),
    ("halt -f", "the guest halted"),
    ("echo c >/proc/sysrq-trigger", "the guest's kernel panicked: sysrq triggered crash"),
    ("echo triple >/sys/kernel/reboot/type; echo b >/proc/sysrq-trigger", "the guest had a triple fault"),
])
def test_guest_goes_down(appliance, command, reason):
    run = appliance.shell(f"echo >/root/before; {command}", "--silence", "shutdown", "--silence", "system_request")
    assert (run.run["outcome"], run.run["reason"], run.verdict) == ("guest_down", reason, "inconclusive")
    assert run.changes()["/root/before"] == ["create", "write"]


@pytest.mark.long_on_kvm
def test_a_burst_just_before_the_end_is_kept(appliance):
    run = appliance.detonate(appliance.file("burst.pl", b"""#!/usr/bin/perl
exit 99 unless $ENV{SAMPLE_IN_TEST_GUEST};
for (1 .. 3) { open my $file, ">", "/root/$_"; print $file $_; close $file; unlink "/root/$_" }
syscall 169, 0xfee1dead, 672274793, 0x4321fedc, 0;"""))
    assert run.run["reason"] == "the guest powered off"
    for number in "123":
        assert run.changes()[f"/root/{number}"] == ["create", "write", "delete"]
        assert run.kept(f"/root/{number}") == number.encode()


@pytest.mark.parametrize("option, verdict", [("--timeout", "inconclusive"), ("--guest-time", "clean")])
@pytest.mark.long_on_kvm
def test_a_daemon_is_stopped_at_a_limit(appliance, option, verdict):
    run = appliance.shell("while :; do :; done &", option, "5")
    assert (run.run["outcome"], run.verdict) == ("timeout", verdict)
    assert option in run.run["reason"]
    assert [(process["cause"], process["exit"]) for process in run.processes] == [("sample", 0), ("fork", None)]


@pytest.mark.long_on_kvm
def test_a_crash_reports_its_signal(appliance):
    run = appliance.shell("kill -SEGV $$")
    assert (run.run["outcome"], run.run["exit_code"], run.run["signal"]) == ("completed", None, "SIGSEGV")


@pytest.mark.long
def test_a_silenced_agent_is_noticed(appliance):
    run = appliance.shell("""echo >/root/before
cd /sys/bus/virtio/drivers/virtio_console && echo virtio* >unbind""")
    assert (run.run["outcome"], run.run["reason"]) == ("monitor_lost", "the agent fell silent")
    assert run.verdict == "inconclusive"
    assert "/root/before" in run.changes()


@pytest.mark.any_engine
@pytest.mark.parametrize("content, cause", [
    (b"#!/usr/bin/lua\n", "its interpreter /usr/bin/lua is not in the guest"),
    (b"#!/usr/bin/env lua\n", "its interpreter lua is not in the guest"),
    (b"Dear customer,\nyour invoice (number 7) is overdue.\n", "bash found nothing to run: ASCII text"),
    (b"%!PS-Adobe-3.0\n", "PostScript document"),
    (PROGRAMS / "needs-library", "libyara.so"),
])
def test_a_sample_that_cannot_start_says_why(appliance, content, cause):
    run = appliance.detonate(appliance.file("sample", content) if isinstance(content, bytes) else content)
    assert (run.run["outcome"], run.verdict) == ("not_executed", "inconclusive")
    assert cause in run.run["reason"]
