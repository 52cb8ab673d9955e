"""A sample that did not reach its natural end is not clean, and one that did still is."""
import os
import subprocess

import pytest

pytestmark = pytest.mark.any_engine
PYTHON, PERL, BASH, SH = "#!/usr/bin/python3\n", "#!/usr/bin/perl\n", "#!/bin/bash\n", "#!/bin/sh\n"


def check_cut_short(run, cause, words):
    assert run.verdict == "inconclusive", run.summary
    first = run.run["cut_short"][0]
    assert first["cause"] == cause and run.report["verdict"]["caveats"][0] == f"{first['text']} {first['advice']}"
    assert words in run.report["verdict"]["caveats"][0]


@pytest.mark.parametrize("text, cause, words", [
    (PYTHON + "import absent", "missing-module", "the module absent,"),
    (SH + "python3 -c 'import absent' 2>/dev/null; true", "missing-module", "the module absent,"),
    (PERL + "use Absent;", "missing-module", "Absent.pm"),
    (SH + "exec 2>/dev/null; absent -x; true", "missing-command", "the command absent,"),
    (BASH + "php -r 1 || true", "missing-command", "the command php,"),
    (SH + "command -v docker || exit 1", "missing-command", "looked for the command docker"),
    (BASH + "source ./conf; true", "missing-file", "--with"),
    (SH + "function go() { true; }", "syntax-error", "Syntax error"),
    (PYTHON + "print 'old'", "syntax-error", "SyntaxError"),
    (PYTHON + "import sys; sys.argv[1]", "exception", "IndexError"),
    (PERL + 'die "no\\n";', "exception", "uncaught exception"),
    (SH + "set -e\ncp /absent .\ntrue", "error", "first command that failed, cp"),
    (SH + "sh -c 'kill -SEGV $$'; true", "crash", "SIGSEGV"),
    (SH + 'printf "Go on? "; read answer || exit 0', "question", "--stdin"),
    (PYTHON + "import getpass; getpass.getpass()", "question", "--stdin"),
    (SH + "sleep 100000", "asleep", "--guest-time 100060"),
    (SH + "for _ in $(seq 99); do sleep 50; done", "loop", "--guest-time"),
    (SH + f"sh -c ': {'a' * 17000}'", "long-command", "too long"),
], ids=lambda value: value.split("\n", 1)[1][:30] if "\n" in value else "")
def test_a_script_that_is_cut_short(appliance, text, cause, words):
    check_cut_short(appliance.detonate(appliance.file("sample", text + "\n"), "--image", "server"), cause, words)


@pytest.mark.parametrize("text", [
    SH + "grep absent /etc/passwd", SH + "echo refused >&2; exit 3", SH + "command -v docker || echo none",
    SH + "lsb_release -a 2>/dev/null || cat /etc/os-release", SH + "cat </dev/null", PERL + "warn 'careful';",
    PYTHON + "try:\n import absent\nexcept ImportError:\n pass", SH + "while true; do date; sleep 60; done",
    SH + "sleep infinity",
], ids=lambda text: text.split("\n", 1)[1][:30])
def test_a_natural_end_or_a_mere_repetition_is_clean(appliance, text):
    run = appliance.detonate(appliance.file("sample", text + "\n"))
    assert (run.verdict, run.run["cut_short"]) == ("clean", []) and run.run["guest_seconds"] < 700


@pytest.mark.parametrize("versions, words", [("ZLIB_9 { global: newer; };", "the library version ZLIB_9,"),
                                             ("{ global: newer; };", "the library symbol newer,")])
def test_a_program_for_a_newer_library_than_the_guests(appliance, versions, words):
    appliance.file("versions", versions)
    appliance.file("library.c", "int newer(void) { return 0; }")
    appliance.file("main.c", "int newer(void); int main(void) { return newer(); }")
    subprocess.run("cc -shared -fPIC -Wl,-soname,libz.so.1,--version-script=versions library.c -o stub.so && "
                   "cc main.c stub.so -o program", shell=True, check=True, cwd=appliance.scratch)
    check_cut_short(appliance.detonate(appliance.scratch / "program"), "missing-library", words)


def test_an_answered_question_is_no_doubt(appliance):
    run = appliance.shell("read answer; echo $answer", "--stdin", appliance.file("answers", "yes\n"))
    assert (run.verdict, run.stdout) == ("clean", "yes\n")


@pytest.mark.parametrize("body, cause", [
    ("python3 -c 'bytearray(16 << 30)' 2>/dev/null", "memory"),
    pytest.param("swapoff -a; python3 -c '[bytearray(b\"x\") * 50_000_000 for _ in range(40)]'", "memory",
                 marks=pytest.mark.long),
    ("fallocate -l 5G big 2>/dev/null", "disk"),
    pytest.param("fallocate -l 3G big 2>/dev/null", "disk", marks=pytest.mark.long),
    pytest.param("dd if=/dev/zero of=big bs=1M 2>/dev/null; rm big", "disk", marks=pytest.mark.long)])
def test_a_guest_that_runs_out(appliance, body, cause):
    run = appliance.shell(f"{body}; true", "--timeout", "3000", "--guest-time", "3000")
    check_cut_short(run, cause, f"ran out of {cause}")


@pytest.mark.long
def test_a_package_larger_than_the_ram_is_installed(appliance):
    (appliance.scratch / "package/DEBIAN").mkdir(parents=True)
    appliance.file("package/DEBIAN/control", "Package: big\nVersion: 1\nArchitecture: all\nMaintainer: none\n"
                                             "Description: none\n")
    os.truncate(appliance.file("package/data", ""), 400 << 20)
    subprocess.run(["dpkg-deb", "-Zgzip", "-z1", "-b", "package", "big.deb"], cwd=appliance.scratch, check=True)
    run = appliance.detonate(appliance.scratch / "big.deb")
    assert (run.run["exit_code"], run.run["cut_short"]) == (0, [])


@pytest.mark.parametrize("wait", [
    "sleep 900", "sleep 400; sleep 400; sleep 40000", "python3 -c 'import signal as s; s.alarm(900); s.pause()'"])
def test_a_sleeper_is_followed_to_its_waking(appliance, wait):
    run = appliance.shell(f"{wait}; echo awake")
    assert (run.stdout, run.run["outcome"], run.verdict) == ("awake\n", "completed", "clean")


def test_a_chosen_guest_time_is_kept_to(appliance):
    check_cut_short(appliance.shell("sleep 900", "--guest-time", "100"), "asleep", "--guest-time 960")


def test_a_busy_sample_has_not_ended(appliance):
    check_cut_short(appliance.shell("until false; do :; done", "--guest-time", "1"), "running", "--guest-time")


def test_a_regular_expression_that_gives_up_is_no_miss(appliance):
    rule = appliance.file("rule.yml", "title: Slow\nlogsource: {product: linux, category: process_creation}\n"
                                      "detection: {it: {CommandLine|re: '(a+)+b'}, condition: it}\n")
    run = appliance.shell(f"/bin/true {'a' * 50}-b", "--sigma", rule)
    assert run.verdict == "inconclusive" and '"Slow" reached its limit of steps' in run.report["verdict"]["caveats"][0]


@pytest.mark.parametrize("text, interpreter, failures", [
    ("python3 - <<E\nimport os\nimport sys\nE\necho ran\n", "bash", 0),
    ("__import__('os').system('echo ran')\n", "python3", 0),
    ("word = 'ran'\nsay = print; say(word)\n", "python3", 1),
    ("system 'echo ran';\n", "perl", 1),
    ("#!/usr/bin/env python\nprint('ran')\n", None, 0)])
def test_a_script_finds_its_interpreter(appliance, text, interpreter, failures):
    run = appliance.detonate(appliance.file("sample", text))
    adapted = run.report["sample"]["adapted"]
    assert (run.stdout, run.run["stderr"], run.verdict) == ("ran\n", "", "clean")
    assert not interpreter or (adapted[0].endswith(f"/{interpreter}.") and len(adapted) == 1 + failures)


def test_if_every_guess_fails_the_first_stands(appliance):
    run = appliance.detonate(appliance.file("sample", "import absent\nexit (1)\n"))
    check_cut_short(run, "missing-module", "the module absent,")
    assert run.report["sample"]["adapted"] == ["It has no #! line, so it was given to /usr/bin/python3."]
