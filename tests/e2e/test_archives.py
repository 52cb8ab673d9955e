"""Archives, compressed files and mail."""
import gzip
import hashlib
import subprocess

import pytest

from packing import mail, rar, zipped

pytestmark = pytest.mark.any_engine
FILES = {"kit/run me": b"#!/bin/sh\ncat data.txt\n", "kit/data.txt": b"beside the entry\n"}


def pack(appliance, command):
    """Has a tool pack FILES into a file whose name says nothing."""
    (appliance.scratch / "kit").mkdir()
    for name, data in FILES.items():
        appliance.file(name, data)
    subprocess.run(command, shell=True, cwd=appliance.scratch, check=True, capture_output=True)
    return next(appliance.scratch.glob("a.*")).rename(appliance.scratch / "unknown")


def check_kit_ran(run, sample, around=""):
    assert (run.stdout, run.run["outcome"], run.verdict) == ("beside the entry\n", "completed", "clean")
    assert (run.report["sample"]["entry"], run.processes[0]["cwd"]) == (f"{around}kit/run me", "/tmp/kit")
    assert run.report["sample"]["sha256"] == hashlib.sha256(sample.read_bytes()).hexdigest()
    members = {member["path"]: member for member in run.report["sample"]["members"]}
    for name, data in FILES.items():
        assert members[around + name]["sha256"] == hashlib.sha256(data).hexdigest()


@pytest.mark.parametrize("command", [
    "zip -r a.zip kit", "zip -rP infected a.zip kit", "7zz a -mem=AES256 -pmalware a.zip kit",
    "7zz a -mm=Deflate64 a.zip kit", "7zz a a.7z kit", "7zz a -pvirus a.7z kit", "7zz a -mhe -pinfected a.7z kit",
    "tar cf a.tar kit", "tar czf a.tgz kit", "tar cJf a.txz kit", "tar cjf a.tbz kit", "tar --zstd -cf a.tzst kit",
    "bsdtar --format iso9660 -cf a.iso kit", "gcab -cz a.cab kit/*",
])
def test_formats_that_tools_make(appliance, command):
    sample = pack(appliance, command)
    check_kit_ran(appliance.detonate(sample), sample)


@pytest.mark.parametrize("content, around", [
    (rar(FILES), ""),
    (mail({"invoice.zip": zipped({"inner.rar.gz": gzip.compress(rar(FILES))})}), "invoice.zip/inner.rar.gz/"),
], ids=["rar", "nested mail"])
def test_rar_and_nested_mail(appliance, content, around):
    sample = appliance.file("unknown", content)
    check_kit_ran(appliance.detonate(sample), sample, around)


def test_a_compressed_script(appliance):
    run = appliance.detonate(appliance.file("setup.gz", gzip.compress(b"echo ran\r\n")))
    assert (run.stdout, run.report["sample"]["entry"]) == ("ran\n", "setup")


@pytest.mark.parametrize("command", ["zip -rP secret a.zip kit", "7zz a -mhe -psecret a.7z kit"])
def test_an_unknown_password(appliance, command):
    sample = pack(appliance, command)
    run = appliance.detonate(sample)
    assert (run.run["outcome"], run.run["reason"], run.verdict) == (
        "not_executed", "no password opens it", "inconclusive")
    check_kit_ran(appliance.detonate(sample, "--password", "wrong", "--password", "secret"), sample)


def test_a_locked_or_cut_off_part_is_never_clean(appliance):
    locked = pack(appliance, "zip -rP secret a.zip kit").read_bytes()
    run = appliance.detonate(appliance.file("outer", zipped({
        "ok.sh": "true", "locked.zip": locked, "cut.gz": gzip.compress(bytes(range(256)) * 9)[:100]})))
    assert (run.run["outcome"], run.verdict) == ("completed", "inconclusive")
    first, second = run.report["sample"]["unexamined"]
    assert first == "in locked.zip, no password opens it" and second.startswith("in cut.gz, it is damaged")


DECOYS = {"a-decoy.sh": "echo decoy; true", "README": "Run the decoy.\n", "z/payload": "#!/bin/sh\necho pay''load >x\n"}


def test_the_worst_member_stands_and_new_rules_can_change_which(appliance):
    def rule(name, text, level):
        return appliance.file(name, f'rule R {{ meta: level = "{level}" strings: $a = "{text}" condition: $a }}')

    def verdicts(run):
        return [(member["verdict"], member["folder"]) for member in run.report["sample"]["members"]]

    run = appliance.detonate(appliance.file("kit.zip", zipped(DECOYS)), "--yara", rule("p.yar", "payload\\n", "medium"))
    assert (run.report["sample"]["entry"], run.verdict) == ("z/payload", "suspicious")
    assert verdicts(run) == [("clean", "members/1"), (None, None), ("suspicious", ".")]
    assert appliance.analyse(run.folder / "members/1").stdout == "decoy\n"

    run = appliance.analyse(run.folder, "--yara", rule("d.yar", "echo decoy", "high"))
    assert verdicts(run) == [("malicious", "."), (None, None), ("clean", "members/3")]
    assert [path.name for path in (run.folder / "members").iterdir()] == ["3"]
    assert appliance.analyse(run.folder / "members/3").kept("/tmp/z/x") == b"payload\n"


def test_a_run_that_is_interrupted_between_members_is_not_whole(appliance):
    sample = appliance.file("kit.zip", zipped({"a.sh": "true", "b.sh": "sleep 999"}))
    process, folder = appliance.start(sample, "--real-time")
    assert any("member 2 of 2" in line for line in process.stderr)
    process.kill()
    process.communicate()
    assert "is not a finished run" in appliance.call("analyse", folder).stderr


def test_entry_picks_a_member(appliance):
    sample = appliance.file("kit.zip", zipped(DECOYS))
    run = appliance.detonate(sample, "--entry", "a-decoy.sh")
    assert run.stdout == "decoy\n" and not (run.folder / "members").exists()
    (run.folder / "input/entry").unlink()
    assert "input/entry is not the member that ran" in appliance.call("analyse", run.folder).stderr
    result = appliance.call("run", sample, "--entry", "absent")
    assert result.returncode == 2 and "it has: a-decoy.sh, README, z/payload" in result.stderr


@pytest.mark.long
def test_more_members_than_are_run(appliance):
    run = appliance.detonate(appliance.file("many.zip", zipped({f"{n}.sh": "true" for n in range(9)})))
    assert sum(member["verdict"] is not None for member in run.report["sample"]["members"]) == 8
    assert run.verdict == "inconclusive" and "only 8 of its 9" in run.report["sample"]["unexamined"][0]


def test_an_archive_with_nothing_to_run(appliance):
    run = appliance.detonate(appliance.file("notes.zip", zipped({"a.txt": "Hello", "b.dat": bytes(range(256))})))
    assert (run.run["reason"], run.verdict) == ("it holds no program or script", "inconclusive")


def nest(depth):
    return zipped({f"level-{depth}.zip": nest(depth - 1)}) if depth else zipped({"x.sh": "true"})


@pytest.mark.parametrize("make, reason", [
    (lambda: zipped({"ok.sh": "true", "a/../../evil": "x"}), "its member a/../../evil leads out of its folder"),
    (lambda: mail({"../evil": b"x"}), "its member ../evil leads out of its folder"),
    (lambda: zipped({"zeros": bytes(1025 << 20)}), "with its member zeros, it unpacks to more than 1024 MiB"),
    (lambda: gzip.compress(bytes(1 << 20)) * 9000, "with its member bad, it unpacks to more than 1024 MiB"),
    (lambda: zipped({str(n): "" for n in range(2001)}), "with its member 2000, it has more than 2000"),
    (lambda: nest(5), "in level-1.zip, the archives are nested too deeply"),
], ids=["dots", "dots in mail", "zip bomb", "gzip bomb", "count", "depth"])
def test_bombs_and_escapes_are_refused_by_name(appliance, make, reason):
    result = appliance.call("run", appliance.file("bad.bin", make()))
    assert (result.returncode, result.stderr) == (2, f"detonator: bad.bin is refused: {reason}\n")
