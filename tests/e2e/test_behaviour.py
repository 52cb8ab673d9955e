"""One story, told by four kinds of program, must be reported exactly."""
import hashlib
import json
import re

import pytest

from appliance import PROGRAMS, SOURCES

PAYLOAD = (1, "spawn", "/usr/bin/dash", ["/bin/sh", "stage/payload", "two words", "-x"])


def check_dropper(run, sample, caller):
    assert (run.run["outcome"], run.run["exit_code"], run.run["events_lost"]) == ("completed", 7, 0)
    assert run.stdout == "second stage: two words -x\n"
    assert run.changes() == {
        "/tmp/stage": ["create"],
        "/tmp/stage/part": ["create", "write", "rename"],
        "/tmp/stage/payload": ["rename", "chmod", "execute", "read", "delete"],
    }
    assert run.files["/tmp/stage/part"]["to"] == "/tmp/stage/payload"
    assert run.files["/tmp/stage/payload"]["mode"] == "0755"
    assert run.connections() == [("tcp", "192.0.2.10", 4444, caller, "no_answer")]
    assert run.packets()
    for packet in run.packets():
        assert re.match(r"IP 10\.24\.0\.17\.\d+ > 192\.0\.2\.10\.4444: Flags \[S\],", packet)
    for name in "md5", "sha1", "sha256":
        assert run.report["sample"][name] == hashlib.new(name, sample.read_bytes()).hexdigest()
    assert (run.folder / "input/sample").read_bytes() == sample.read_bytes()


def test_shell_script(dropper_run):
    assert dropper_run.tree() == [
        (None, "sample", "/usr/bin/dash", ["/bin/sh", "/tmp/dropper.sh", "-x"]),
        (1, "spawn", "/usr/bin/mkdir", ["mkdir", "stage"]),
        (1, "spawn", "/usr/bin/mv", ["mv", "stage/part", "stage/payload"]),
        (1, "spawn", "/usr/bin/chmod", ["chmod", "755", "stage/payload"]),
        PAYLOAD,
        (1, "spawn", "/usr/bin/rm", ["rm", "stage/payload"]),
        (1, "spawn", "/usr/bin/nc.traditional", ["nc", "-w", "1", "192.0.2.10", "4444"]),
    ]
    assert dropper_run.processes[-1]["invoked"] == "/usr/bin/nc"
    assert [process["exit"] for process in dropper_run.processes] == [7, 0, 0, 0, 0, 0, 1]
    check_dropper(dropper_run, SOURCES / "dropper.sh", caller=7)


@pytest.mark.long_on_kvm
def test_python_script(appliance):
    run = appliance.detonate(SOURCES / "dropper.py", "--net", "air-gapped", "--", "-x")
    assert run.tree() == [
        (None, "sample", "/usr/bin/python3.13", ["/usr/bin/python3", "/tmp/dropper.py", "-x"]), PAYLOAD]
    check_dropper(run, SOURCES / "dropper.py", caller=1)


@pytest.mark.parametrize("linking", ["dynamic", "static"])
@pytest.mark.long_on_kvm
def test_elf_program(appliance, linking):
    sample = PROGRAMS / f"dropper-{linking}"
    run = appliance.detonate(sample, "--net", "air-gapped", "--", "-x")
    assert f"{linking}ally linked" in run.report["sample"]["type"]
    assert run.tree() == [(None, "sample", f"/tmp/{sample.name}", [f"/tmp/{sample.name}", "-x"]), PAYLOAD]
    check_dropper(run, sample, caller=1)


def test_report_cites_the_image_and_the_engine(appliance, dropper_run):
    manifest = json.loads((appliance.home / "images/server/manifest.json").read_text())
    assert dropper_run.run["image"] == {"name": "server", "digest": manifest["digest"]}
    assert {"systemd", "cron", "openssh-server", "libc6-i386"} <= manifest["packages"].keys()
    assert dropper_run.run["engine"] == appliance.engine
    caveats = " ".join(dropper_run.report["verdict"]["caveats"])
    assert ("weaker boundary" in caveats) == (appliance.engine == "emulated")


@pytest.mark.long_on_kvm
def test_equal_behaviour_has_an_equal_digest(appliance, dropper_run):
    same, other = (appliance.detonate(SOURCES / "dropper.sh", "--net", "air-gapped", "--", word)
                   for word in ("-x", "-y"))
    assert same.report["behaviour_digest"] == dropper_run.report["behaviour_digest"]
    assert other.report["behaviour_digest"] != dropper_run.report["behaviour_digest"]


def test_a_sample_that_does_nothing_reports_nothing(appliance):
    run = appliance.shell("")
    assert (len(run.processes), run.changes(), run.connections(), run.packets()) == (1, {}, [], [])
    assert run.verdict == "clean"


@pytest.mark.long_on_kvm
def test_names_datagrams_and_listeners(appliance):
    run = appliance.shell("""exec python3 -c '
import socket
try:
    socket.getaddrinfo("Gate.Example.test", 80, socket.AF_INET)
except OSError:
    pass
socket.socket(type=socket.SOCK_DGRAM).sendto(b"beacon", ("198.51.100.3", 9999))
server = socket.create_server(("127.0.0.1", 5000))
socket.create_connection(("127.0.0.1", 5000))
socket.socket().connect_ex(("127.0.0.1", 5001))'""", "--env", "RES_OPTIONS=timeout:1 attempts:1",
                          "--net", "air-gapped")
    assert [(q["query"], q["type"], q["answers"]) for q in run.network["dns"]] == [("gate.example.test", "A", [])]
    assert run.network["listening"] == [{"proto": "tcp", "address": "127.0.0.1", "port": 5000, "process": 2}]
    assert run.connections() == [
        ("udp", "10.24.0.1", 53, 2, "no_answer"),
        ("udp", "198.51.100.3", 9999, 2, "no_answer"),
        ("tcp", "127.0.0.1", 5000, 2, "connected"),
        ("tcp", "127.0.0.1", 5001, 2, "refused"),
    ]


@pytest.mark.long_on_kvm
def test_the_guest_is_a_working_server(appliance):
    run = appliance.shell("""systemctl is-active cron ssh
for tool in sudo bash python3 perl curl wget nc ps ip /lib/ld-linux.so.2; do command -v $tool >/dev/null || exit 1; done
ip -4 -brief address show eth0; ip route show default; id -un 1000; cat /sys/class/dmi/id/sys_vendor""")
    assert run.stdout.split() == ["active", "active", "eth0", "UP", "10.24.0.17/24",
                                  "default", "via", "10.24.0.1", "dev", "eth0", "user", "OpenStack", "Foundation"]
