"""What the monitor records, by whatever route it is done."""
import hashlib
import json
import os
import re

import pytest

from appliance import PROGRAMS, SOURCES

PAYLOAD_RULE = 'rule Unpacked { strings: $text = "UNPACKED-PAYLOAD" condition: $text }'


def trick(appliance, name, *options):
    return appliance.detonate(PROGRAMS / "tricks", *options, "--", name)


def test_every_route_gives_the_same_evidence(appliance):
    run = appliance.detonate(PROGRAMS / "routes")
    assert (run.run["exit_code"], run.run["stderr"]) == (0, "")
    changes = run.changes()
    assert changes.pop("/tmp/made") == ["create"]
    for name in "libc", "raw", "32-bit", "io_uring", "mapping", "mprotect", "sendfile", "relative":
        path = f"/tmp/made/{name}"
        assert [op for op in changes.pop(path) if op != "truncate"] == ["create", "write"], name
        assert run.kept(path) == name.encode()
    assert changes == {}


@pytest.mark.long_on_kvm
def test_programs_with_no_file_are_marked_and_kept(appliance):
    run = trick(appliance, "fileless")
    assert run.stdout == "memfd\ndeleted"
    assert [(p["exe"], p["memfd"], p["deleted"]) for p in run.processes[1:]] == [
        ("/memfd:ghost", True, False), ("/dev/shm/gone", False, True)]
    assert sorted(file["paths"] for file in run.report["dropped"]) == [["/dev/shm/gone"], ["/memfd:ghost"]]
    for file in run.report["dropped"]:
        content = (run.folder / "dropped" / file["sha256"]).read_bytes()
        assert file["type"].startswith("ELF 64-bit LSB pie executable") and file["size"] == len(content) > 10000
        assert file["sha256"] == hashlib.sha256(content).hexdigest()


@pytest.mark.parametrize("name", ["unpack", "unpack-and-exec", "unpack-and-stay"])
@pytest.mark.long_on_kvm
def test_an_unpacked_payload_is_found_in_memory(appliance, name):
    run = trick(appliance, name, "--yara", appliance.file("payload.yar", PAYLOAD_RULE), "--guest-time", "8")
    assert run.actions() == [("code", "4096 bytes of anonymous memory made executable", None)]
    dump = run.report["memory"][0]
    assert [(match["where"], match["target"]) for match in run.report["yara"]] == [("memory", dump["sha256"])]
    content = (run.folder / "memory" / dump["sha256"]).read_bytes()
    assert dump["process"] == 1 and content.count(b"\x7fELF") >= 1
    assert b"GNU C Library" not in content and len(content) < 500_000


@pytest.mark.long_on_kvm
def test_an_image_program_is_dumped_only_if_it_makes_code(appliance):
    run = appliance.shell("""python3 -c pass
python3 -c 'import mmap; mmap.mmap(-1, 4096, mmap.MAP_PRIVATE, mmap.PROT_WRITE | mmap.PROT_EXEC)'""")
    assert [dump["process"] for dump in run.report["memory"]] == [3, 1]


@pytest.mark.long_on_kvm
def test_writes_to_another_process(appliance):
    run = trick(appliance, "inject")
    child = run.processes[1]["pid"]
    assert [(a["action"], a["detail"], a["count"]) for a in run.report["actions"]] == [
        ("ptrace", f"attach to tricks (pid {child})", 1),
        ("inject", f"write to the memory of pid {child}", 3),
        ("signal", f"SIGKILL to tricks (pid {child})", 1)]
    assert run.processes[1]["signal"] == "SIGKILL"


@pytest.mark.long_on_kvm
def test_raw_and_unix_sockets(appliance):
    assert trick(appliance, "sockets").actions() == [
        ("socket", "inet raw socket, protocol 6", None),
        ("socket", "packet raw socket, protocol 768", None),
        ("unix_bind", "@hidden", None),
        ("unix_connect", "@hidden", None),
        ("unix_connect", "/run/docker.sock", "ENOENT")]


@pytest.mark.long_on_kvm
def test_changes_of_standing(appliance):
    assert trick(appliance, "kernel").actions() == [
        ("bpf", "load a program of type 1", None),
        ("module", "", "ENOEXEC"),
        ("name", "kworker/0:1", None),
        ("namespace", "unshare net uts", None),
        ("chroot", "/tmp", None),
        ("credentials", "uid 1000, gid 0, capabilities 0", None),
        ("credentials", "uid 0, gid 0, capabilities 0", "EPERM")]


@pytest.mark.long_on_kvm
def test_modules_and_mounts(appliance):
    run = appliance.shell("modprobe dummy; mount -t tmpfs hide /mnt; echo secret >/mnt/file; umount /mnt")
    assert [action for action in run.actions() if "mount" in action[0] or action[0] == "module"] == [
        ("module", "dummy", None), ("mount", "hide on /mnt (tmpfs)", None), ("unmount", "/mnt", None)]
    assert run.kept("/mnt/file") == b"secret\n"


@pytest.mark.long_on_kvm
@pytest.mark.parametrize("calls", ["never", "always"], ids=["new calls", "old call"])
def test_binds_and_remounts(appliance, calls):
    run = appliance.shell("mount --bind /var /mnt; mount -o remount,bind,ro /mnt; mount --make-private /mnt\n"
                          "mount -o remount,size=9m /dev/shm", "--env", f"LIBMOUNT_FORCE_MOUNT2={calls}")
    details = [detail for action, detail, error in run.actions() if action == "mount" and not error]
    assert details[0] == "/var on /mnt (bind)"
    assert [detail.split(" on ")[1] for detail in details[1:]] == [
        "/mnt (remount)", "/mnt (propagation)", "/dev/shm (remount)"]


@pytest.mark.long_on_kvm
def test_attributes_and_failures(appliance):
    run = appliance.shell("""echo x >f; ln f hard; ln -s f soft; chown user f; touch -d 2001-01-01 f; chattr +d f
cat /etc/absent; tftp; command -v wget; rm /proc/version; mkdir -p /var/tmp""")
    assert "/var" not in run.changes()
    assert {"chown", "times", "chattr"} <= set(run.files["/tmp/f"]["ops"] + run.files["/tmp/f"]["failed"])
    assert [(run.files[path]["ops"], run.files[path]["target"]) for path in ("/tmp/hard", "/tmp/soft")] == [
        (["link"], "/tmp/f"), (["link"], "f")]
    assert (run.files["/etc/absent"]["failed"], run.files["/etc/absent"]["errors"]) == (["read"], ["ENOENT"])
    assert run.files["/proc/version"]["failed"] == ["delete"]
    assert run.report["missing_programs"] == ["tftp"]


@pytest.mark.long_on_kvm
def test_versions_diffs_and_files_left_open(appliance):
    run = appliance.shell("""echo one >/tmp/v; echo two >/tmp/v; rm /tmp/v
echo '192.0.2.1 bank.test' >>/etc/hosts
hostname; sed -i s/.*/owned/ /etc/hostname
for n in $(seq 12); do echo $n >>/tmp/log; done
exec 3>/tmp/open 4>/tmp/unlinked 5>>/etc/issue; echo held >&3; echo gone >&4; echo hello >&5; rm /tmp/unlinked
sleep 999""", "--guest-time", "15")
    assert [run.content(file) for file in run.report["dropped"] if "/tmp/v" in file["paths"]] == [b"one\n", b"two\n"]
    assert run.files["/etc/hosts"]["diff"] == (
        f"@@ -2,2 +2,3 @@\n 127.0.1.1\t{run.stdout} ::1\t\tlocalhost ip6-localhost ip6-loopback\n"
        "+192.0.2.1 bank.test\n")
    assert run.files["/etc/hostname"]["diff"] == f"@@ -1,1 +1,1 @@\n-{run.stdout}+owned\n"
    assert run.kept("/tmp/log").split() == [b"%d" % n for n in range(1, 13)]
    assert run.run["truncated"] == ["written files or versions not kept: 3"]
    assert (run.kept("/tmp/open"), run.kept("/tmp/unlinked")) == (b"held\n", b"gone\n")
    assert run.files["/etc/issue"]["diff"].endswith("+hello\n")


@pytest.mark.long_on_kvm
def test_paths_of_every_length_and_files_of_whole_blocks(appliance):
    run = appliance.shell("""mkdir /etc/new; echo a >/etc/new/one; echo b >>/etc/hostname; echo c >/etc/new/two
hostname; ls / >/dev/null; head -c 120000 /dev/zero >/etc/new/blocks
cd /tmp; for n in $(seq 20); do name=$(printf %0200d $n); mkdir $name; cd $name; done
true <$name$(printf %040d 0)""")
    assert [run.kept(f"/etc/new/{name}") for name in ("one", "two", "blocks")] == [b"a\n", b"c\n", bytes(120000)]
    assert run.files["/etc/hostname"]["diff"] == f"@@ -1,1 +1,2 @@\n {run.stdout}+b\n"
    opened = {event["path"]: event for event in map(json.loads, (run.folder / "events.jsonl").read_text().splitlines())
              if event["event"] == "open"}
    too_long = "/tmp" + "".join(f"/{n:0200}" for n in (*range(1, 21), 20)) + "0" * 40
    assert "cut" not in opened["/"] and opened[too_long[:4096]]["cut"]


def unescape(text):
    return re.sub(rb"\\x([0-9a-f]{2})", lambda match: bytes.fromhex(match[1].decode()), text.encode())


@pytest.mark.long_on_kvm
def test_random_acts_are_reported_as_the_sample_recorded_them(appliance):
    run = appliance.detonate(SOURCES / "random-acts.py", "--", os.environ.get("TEST_SEED", "1"))
    record = json.loads(run.stdout)
    files = {unescape(path).hex(): file for path, file in run.files.items() if path.startswith("/tmp/acts/")}
    assert {path: sorted(file["ops"]) for path, file in files.items() if file["ops"]} == record["done"]
    assert {path: sorted(file["failed"]) for path, file in files.items()
            if file["failed"] not in ([], ["find"])} == record["failed"]
    assert sorted(file["sha256"] for file in run.report["dropped"]) == record["contents"]
    assert [[process["argv"], process["exit"]] for process in run.processes[1:]] == record["commands"]
