"""What a role can do once it has been taken over."""
import contextlib
import ctypes
import os
import re
import shutil
import socket
import struct
import subprocess
import tempfile
from pathlib import Path

import pytest

import seccomp
from appliance import BUILD, DETONATOR, PATIENCE, ROOT, roles_of, wait_until

ROLES = re.findall(r'\[ROLE_(\w+)\] =\s+{\s*\.program = "([\w-]+)"', (ROOT / "common/jail/roles.c").read_text())
# Each of these works outside a jail, and harms nothing there.
REACHING = ["read", "create", "read-host-library", "reopen-given", "tcp", "udp", "unix", "abstract", "shared-memory",
            "execute", "signal", "many-processes", "much-memory", "much-output"]
FILTERED = ["chmod-given", "ioctl-given", "lock-given", "new-namespace"]
ONLY_IN_A_JAIL = ["create-in-root", "write-tool", "write-given", "map-given", "trace", "mount", "chroot", "raise-limit"]
KILLED = "was ended for a system call that its jail forbids"


@pytest.fixture(scope="module")
def attempt():
    """Tries operations on a file, listeners, shared memory and a process that anybody may use."""
    with contextlib.ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        for path in "bin/try-jail", *(f"libexec/detonator/{program}" for _, program in ROLES):
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(BUILD / "tests/try-jail", folder / path)
        (folder / "secret").write_text("secret")
        tcp = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
        port = tcp.getsockname()[1]
        stack.enter_context(socket.socket(type=socket.SOCK_DGRAM)).bind(("127.0.0.1", port))
        for address in f"{folder}/socket", f"\0{folder}":
            stack.enter_context(socket.create_server(address, family=socket.AF_UNIX))
        for path in folder, folder / "secret", folder / "socket":
            path.chmod(0o777)
        segment = seccomp.LIBC.shmget(port, ctypes.c_size_t(1), 0o3666)
        assert segment >= 0
        stack.callback(seccomp.LIBC.shmctl, segment, 0, None)
        victim = stack.enter_context(subprocess.Popen(["sleep", "9999"], user=65534 if os.geteuid() == 0 else None))
        stack.callback(victim.kill)

        def call(role, mode, operations):
            result = subprocess.run([folder / "bin/try-jail", str(role), mode, folder, str(port), str(victim.pid),
                                     *operations], capture_output=True, text=True, timeout=PATIENCE, check=True)
            assert (folder / "secret").read_text() == "secret"
            return dict(line.split(": ", 1) for line in result.stdout.splitlines())

        yield call


@pytest.mark.any_engine
def test_the_operations_work_outside_a_jail(attempt):
    operations = REACHING + FILTERED + ["make-code", "one-process"]
    assert attempt(0, "free", operations) == dict.fromkeys(operations, "allowed")


@pytest.mark.any_engine
@pytest.mark.parametrize("role", range(len(ROLES)), ids=[name.lower() for name, _ in ROLES])
def test_each_jail_denies_them(attempt, role):
    name = ROLES[role][0]
    operations = (REACHING + FILTERED + ONLY_IN_A_JAIL + ["one-process"] * (name not in ("UNPACKER", "DETECTOR"))
                  + ["make-code"] * (name not in ("UNPACKER", "MACHINE_EMULATED")))
    if name == "EXTRACTOR":  # it is Python, with the system's libraries
        operations = [each for each in operations if each not in ("one-process", "make-code", "read-host-library")]
    results = attempt(role, "closed", ["nothing", "other-abi", *operations])
    assert results.pop("nothing") == "allowed" and KILLED in results.pop("other-abi")
    assert {operation: result for operation, result in results.items()
            if result != "denied" and not (name.startswith("MACHINE_KVM") and KILLED in result)} == {}
    assert len(results) == len(operations)


@pytest.mark.any_engine
@pytest.mark.parametrize("name", ["RECEIVER", "MACHINE_EMULATED"])
def test_the_other_layers_hold_without_seccomp(attempt, name):
    operations = REACHING + ONLY_IN_A_JAIL
    role = [each for each, _ in ROLES].index(name)
    assert attempt(role, "unfiltered", operations) == dict.fromkeys(operations, "denied")


@pytest.fixture
def live_roles(rogue):
    process, _ = rogue.linger()
    roles = roles_of(process.pid)
    # The guest waits for neither of these, which read nothing hostile until their jails are closed.
    for name in "internet", "analysis":
        wait_until(lambda: "Seccomp:\t2" in Path(f"/proc/{roles[name]}/status").read_text())
    wait_until(lambda: len(os.listdir(f"/proc/{roles['analysis']}/fd")) == 5)
    yield roles
    process.kill()
    process.communicate()


def check_confined(process):
    status = dict(line.split(":\t", 1) for line in (process / "status").read_text().splitlines())
    assert (status["Seccomp"], status["NoNewPrivs"]) == ("2", "1")
    assert {int(status[kind], 16) for kind in ("CapInh", "CapPrm", "CapEff", "CapBnd", "CapAmb")} == {0}
    assert "0" not in status["Uid"].split() + status["Gid"].split()
    for kind in "user", "mnt", "pid", "ipc", "uts", "net", "cgroup":
        assert os.readlink(process / "ns" / kind) != os.readlink(f"/proc/self/ns/{kind}")
    assert all(line.split()[3].startswith("ro,") for line in (process / "mounts").read_text().splitlines())


@pytest.mark.any_engine
def test_the_http_server_is_jailed_and_replaced_if_it_dies(service):
    service.deaths = ["the HTTP server died (Killed)"]
    service.start(workers=0).get("/status")
    pid = roles_of(service.pids("det-http")[0])["http"]
    for thread in Path(f"/proc/{pid}/task").iterdir():
        with contextlib.suppress(FileNotFoundError, ProcessLookupError):  # that of the last connection
            check_confined(thread)
    assert not os.listdir(f"/proc/{pid}/root")
    assert not [link for link in Path(f"/proc/{pid}/fd").iterdir() if str(service.home) in os.path.realpath(link)]
    assert not seccomp.allowed_calls(seccomp.first_filter(pid)) & {"socket", "connect", "bind", "openat", "execve"}
    os.kill(pid, 9)
    wait_until(lambda: service.log("process_died"))
    assert service.get("/tasks")["tasks"] == []


def test_live_roles_hold_only_what_they_need(live_roles, rogue):
    assert set(live_roles) - {"qemu-system-x86_64"} == {
        f"machine-{rogue.engine}", "receiver", "recorder", "internet", "analysis"}
    for name, pid in live_roles.items():
        process = Path(f"/proc/{pid}")
        check_confined(process)
        assert bool(os.listdir(process / "root")) == (name in ("machine-emulated", "qemu-system-x86_64"))
        stored = {Path(os.readlink(link)).name: link.lstat().st_mode & 0o200 for link in (process / "fd").iterdir()
                  if os.readlink(link).startswith(str(rogue.home))}
        # The scratch disk has no name, so what is written there reaches no later guest.
        scratch = [stored.pop(file) for file in list(stored) if re.fullmatch(r"\.temporary-\w+ \(deleted\)", file)]
        assert len(scratch) == name.startswith(("machine", "qemu"))
        assert stored == {"machine-kvm": {"root": 0}, "machine-emulated": {"root": 0, "memory": 0},
                          "qemu-system-x86_64": {"root": 0, "memory": 0}}.get(name, {})
        assert not re.search(rf" rw.s .* {re.escape(str(rogue.home))}", (process / "maps").read_text())


def test_the_filters_of_live_roles(live_roles, rogue):
    codes = {name: seccomp.first_filter(pid) for name, pid in live_roles.items() if not name.startswith("qemu")}
    for code in codes.values():
        assert not seccomp.allowed_calls(code) & {
            "socket", "connect", "bind", "ptrace", "process_vm_writev", "kill", "mount", "unshare", "setns", "clone3",
            "bpf", "io_uring_setup", "userfaultfd", "perf_event_open", "keyctl", "memfd_create", "fchmod", "prctl"}
    if rogue.engine == "kvm":
        assert seccomp.allowed_calls(codes["machine-kvm"]) == {
            "ioctl", "readv", "writev", "preadv", "pwritev", "sendmsg", "recvmsg", "getrandom", "rt_sigtimedwait",
            "timer_settime", "restart_syscall", "exit_group"}
    requests = {name: seccomp.allowed_requests(code) for name, code in codes.items()}
    machine = requests.pop(f"machine-{rogue.engine}")
    assert sorted(request >> 8 & 0xff for request in machine) == ([0xae] * 12 if rogue.engine == "kvm" else [ord("T")])
    assert not any(requests.values())


@pytest.mark.any_engine
@pytest.mark.parametrize("call, reason", [
    ("clone", "cannot make namespaces for intake"), ("mount", "cannot make the jail's root"),
    ("mount_setattr", "cannot make the jail's root read-only"), ("pivot_root", "cannot enter the jail's root"),
    ("setgid", "cannot give up the root identity"), ("prctl", "cannot drop capabilities"),
    ("capset", "cannot drop privileges"), ("prlimit64", "cannot limit the resources"), ("seccomp", "seccomp filter")])
def test_a_run_is_refused_without_a_layer(rogue, call, reason):
    def detonator(*arguments):
        return subprocess.run([DETONATOR, *arguments], env=rogue.environment, capture_output=True, text=True,
                              preexec_fn=lambda: seccomp.forbid(call), timeout=PATIENCE)

    result = detonator("run", rogue.script("true"), "--out", rogue.scratch / "run")
    assert result.returncode == 3 and reason in result.stderr and not (rogue.scratch / "run").exists()
    assert re.search(r"^FAIL +jail ", detonator("doctor").stdout, re.MULTILINE)


@pytest.mark.any_engine
def test_doctor_lists_the_layers(rogue):
    assert re.findall(r"^ {16}([a-z ]+): ", rogue.call("doctor").stdout.split("ok    jail")[1].split("\nok")[0],
                      re.MULTILINE) == ["identity", "privileges", "namespaces", "root", "resource limits", "seccomp"]


CONTENT, KEEP, RECEIVER_EVENTS, ANALYSIS_FETCH = 3, 4, 7, 11


@pytest.mark.any_engine
@pytest.mark.parametrize("program, messages", [
    ("receiver", [(CONTENT, b"x"), (KEEP, b"..")]),
    ("receiver", [(CONTENT, b"x"), (KEEP, b"streams")]),
    ("receiver", [(RECEIVER_EVENTS, bytes(70000))]),
    ("analysis", [(ANALYSIS_FETCH, b"dropped/../../sample.sh")]),
    ("analysis", [(ANALYSIS_FETCH, b"../" + b"a" * 64)]),
    ("analysis", [(KEEP, b"dropped")] * 1001),
    ("intake", [(99, b"")]),
])
def test_the_supervisor_does_not_trust_a_role(rogue, program, messages):
    for part in "bin", "libexec":
        shutil.copytree(BUILD / part, rogue.scratch / part)
    (rogue.scratch / "share").symlink_to(BUILD / "share")
    stand_in = rogue.scratch / "libexec/detonator" / program
    shutil.copy(BUILD / "tests/turncoat", stand_in)
    stand_in.with_suffix(".packets").write_bytes(b"".join(
        struct.pack(">I", 4 + len(data)) + struct.pack("<I", kind) + data for kind, data in messages))
    result = subprocess.run([rogue.scratch / "bin/detonator", "run", rogue.script("true"), "--out", "run"],
                            env=rogue.environment, cwd=rogue.scratch, capture_output=True, text=True, timeout=PATIENCE)
    assert result.returncode == 3 and "sent a message that makes no sense" in result.stderr
    assert set(os.listdir(rogue.scratch)) <= {"bin", "libexec", "share", "sample.sh", "run"}


def readelf(*arguments):
    return subprocess.run(["readelf", "--wide", *arguments], check=True, capture_output=True, text=True).stdout


@pytest.mark.any_engine
@pytest.mark.parametrize("program", [DETONATOR, *sorted((BUILD / "libexec/detonator").iterdir())], ids=lambda p: p.name)
def test_every_program_is_hardened(program):
    facts = readelf("--file-header", "--segments", "--dynamic", "--dyn-syms", program)
    assert "DYN (Position-Independent Executable file)" in facts
    assert "GNU_RELRO" in facts and "BIND_NOW" in facts and "TEXTREL" not in facts
    assert re.search(r"GNU_STACK .* RW ", facts) and " RWE " not in facts
    if program.name != "agent":  # which is static and stripped, and runs only in the guest
        assert "__stack_chk_fail" in facts and re.search(r" __\w+_chk@", facts)


@pytest.mark.any_engine
@pytest.mark.parametrize("name", ["agent", "machine-kvm", "machine-emulated"])
def test_a_programs_first_page_stands_for_all_of_it(name):
    program = BUILD / "libexec/detonator" / name
    build_id = re.search(r"Build ID: (\w{40})", readelf("--notes", program))[1]
    assert bytes.fromhex(build_id) in program.read_bytes()[:4096]


@pytest.mark.any_engine
def test_the_vmm_links_only_libc_and_libseccomp():
    assert sorted(re.findall(r"NEEDED.*\[(.*)\]", readelf("--dynamic", BUILD / "libexec/detonator/machine-kvm"))) == [
        "libc.so.6", "libseccomp.so.2"]
