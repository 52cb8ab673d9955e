"""The score: what is routine, what is a chain, and what is not the sample's doing."""
import json
import shutil

import pytest

from appliance import MARKER, read_cases

pytestmark = pytest.mark.any_engine


def cases(name):
    return [pytest.param(expected, body, id=title.replace(" ", "-")) for expected, title, body in read_cases(name)]


@pytest.mark.parametrize("verdict, body", cases("administration.txt"))
def test_administration_is_not_accused(appliance, verdict, body):
    run = appliance.shell(body + "true")
    assert run.verdict == verdict and run.report["attack"], run.summary
    assert verdict == "suspicious" or not any(row["actionable"] for row in run.report["iocs"])


@pytest.mark.parametrize("cause, body", cases("imitations.txt"))
def test_an_imitation_of_malware_is_malicious(appliance, cause, body):
    run = appliance.shell(body)
    verdict = run.report["verdict"]
    assert run.verdict == "malicious", run.summary
    assert cause in [each["name"] for each in verdict["chains"] + run.report["signatures"][:2]], run.summary
    assert sum(part["points"] for part in verdict["contributions"]) == verdict["score"]


def test_a_clean_run_exports_nothing_to_block(appliance):
    run = appliance.shell("curl -so /dev/null https://www.news.test/")
    event = json.loads(appliance.call("export", run.folder, "--format", "misp").stdout)["Event"]
    assert run.verdict == "clean" and "www.news.test" in [row["value"] for row in event["Attribute"]]
    assert not any(row["to_ids"] for row in event["Attribute"])
    assert '"indicator"' not in appliance.call("export", run.folder, "--format", "stix").stdout


def test_what_dpkg_looks_at_is_not_held_against_a_package(appliance):
    run = appliance.shell("""mkdir -p p/DEBIAN; echo 'a:b' | install -D /dev/stdin p/usr/share/a/.htpasswd
printf 'Package: a\\nVersion: 1\\nArchitecture: all\\n' >p/DEBIAN/control; dpkg-deb -b p a.deb""")
    assert appliance.detonate(appliance.file("a.deb", run.kept("/tmp/a.deb"))).verdict == "clean"


RULE = """title: Outside
{status}
level: {level}
logsource: {{category: file_event}}
detection: {{it: {{TargetFilename|startswith: /tmp/}}, condition: it}}
"""


@pytest.mark.parametrize("status, level, options, score", [
    ("", "medium", [], 5), ("status: test", "medium", [], 3), ("status: test", "high", [], 5),
    ("status: test", "critical", [], 7), ("status: test", "high", ["--weight", "theirs/ = 1"], 8),
    ("", "high", ["--weight", "outside=0.5"], 4), ("", "high", ["--weight", "heirs=0"], 8)])
def test_a_rule_set_has_a_weight(appliance, dropper_run, status, level, options, score):
    (appliance.scratch / "theirs").mkdir()
    appliance.file("theirs/a.yml",
                   RULE.format(status=status, level=level).replace("startswith: /tmp/", "endswith: /part"))
    run = appliance.analyse(shutil.copytree(dropper_run.folder, appliance.scratch / "copy"), "--sigma", "theirs",
                            "--silence", "back_door_port", *options)
    assert run.report["verdict"]["score"] == score


@pytest.mark.parametrize("weight", ["theirs", "theirs=", "=1", "theirs=3", "theirs=0,5", "theirs=nan"])
def test_a_bad_weight_is_refused(appliance, dropper_run, weight):
    result = appliance.call("analyse", dropper_run.folder, "--weight", weight)
    assert result.returncode == 2 and "must be RULES=NUMBER" in result.stderr


@pytest.mark.parametrize("body, incidental", [
    ("wget -q http://a.test/a.txt; echo >b", True), ("cd /tmp; wget -q http://a.test/a.txt", False),
    ("wget -qO /tmp/a.txt http://a.test/a.txt", False), ("echo >/tmp/b", False)])
def test_a_file_in_the_starting_folder_is_incidental(appliance, body, incidental):
    run = appliance.shell(body, "--sigma", appliance.file("a.yml", RULE.format(status="", level="high")))
    assert [each["incidental"] for each in run.report["signatures"] if each["title"] == "Outside"] == [incidental]


GUARD = f'import os, time\nassert os.environ["{MARKER}"]\n'


@pytest.mark.parametrize("name, body, holds_back", [
    ("a.sh", '[ "$(nproc)" -lt 8 ] && { echo "This machine is not supported."; exit 0; }; touch a b', True),
    ("a.sh", "awk '/MemTotal/ { exit $2 < 20000000 }' /proc/meminfo || { sleep 200; exit; }; touch a b", True),
    ("a.sh", 'read -r up _ </proc/uptime; if [ "${up%.*}" -gt 9 ]; then echo idle >log; exit; fi; touch a b', True),
    ("a.py", GUARD + "if len(os.sched_getaffinity(0)) < 2: time.sleep(100)", True),
    ("a.py", GUARD + "if os.sysconf('SC_PHYS_PAGES') < 1 << 20: exit('no')", True),
    ("a.sh", 'if [ "$(nproc)" -gt 0 ]; then touch a b; fi', False),
    ("a.py", "print(__import__('os').cpu_count())", False)], ids=range(7))
def test_a_sample_that_measures_the_machine_and_quits_is_not_clean(appliance, name, body, holds_back):
    run = appliance.detonate(appliance.file(name, body))
    assert run.verdict == ("inconclusive" if holds_back else "clean")
    assert ("checked for a sandbox" in run.report["verdict"]["caveats"][0]) == holds_back


@pytest.mark.parametrize("body, rule", [
    ("perl -e 'print scalar getpwuid(0)'", None), ("perl -e 'getpwuid(0); open F, q(/etc/shadow)'", "shadow_read"),
    ("perl -e 'print $_[1] while @_ = getpwent'", "shadow_read"), ("cat /etc/passwd /etc/sh?dow", "shadow_read"),
    ("cat /etc/mysql/my.cnf ~/.my.cnf", "password_file_read"), ("ls -a ~; cat ~/.vault-token", "password_file_read"),
    ("ls /etc; read -r line </etc/shadow", "shadow_read"), ("wc -l /etc/* 2>&1", None),
    ("find /etc -maxdepth 1 -type f -exec wc -l {} ';'", None)])
def test_a_secret_that_is_read_in_passing_is_not_sought(appliance, body, rule):
    run = appliance.shell(body + "; true")
    assert rule in [each["name"] for each in run.report["signatures"]] if rule else run.verdict == "clean"
