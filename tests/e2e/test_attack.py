"""ATT&CK: its current ids, the coverage of its Linux and Windows matrices, and the Navigator layer."""
import json
import shutil
import sys

import pytest

from appliance import PROGRAMS, ROOT, SOURCES, read_cases
from service import script
from test_windows import GUARD, names

sys.path.append(str(ROOT / "tests/attack"))
import forms  # noqa: E402

pytestmark = pytest.mark.any_engine
FORMS, WINDOWS_FORMS = forms.read_forms(), forms.read_forms("windows")
FORMS_IN_A_GUEST = 20
WINDOWS_PROGRAMS = {"idle.exe": "idle-64.exe", "tool.exe": "idle-64.exe", "library.dll": "library-64.dll", **{
    name: name for name in ("acts.exe", "invoke.exe", "inject.exe", "payload.exe", "loader.exe")}}


def run_form(appliance, form):
    return appliance.shell(forms.PRELUDE + form, "--guest-time", "30", "--trigger", "none", "--image", "server")


def names_technique(run, technique):
    return any(f"{row['technique']}.".startswith(f"{technique}.") for row in run.report["attack"])


@pytest.mark.parametrize("technique", list(FORMS)[::12])
def test_a_technique_is_named(appliance, technique):
    run = run_form(appliance, FORMS[technique][-1])
    assert names_technique(run, technique), run.summary


@pytest.mark.long
def test_every_form_is_named_and_every_rule_fires(appliance):
    missed, fired = [], set()
    bodies = [body for name in ("administration.txt", "imitations.txt") for _, _, body in read_cases(name)]
    for technique, form in [(None, body) for body in bodies] + [(key, form) for key in FORMS for form in FORMS[key]]:
        run = run_form(appliance, form)
        fired |= {each["name"] for each in run.report["signatures"]}
        missed += [(technique, form)] if technique and not names_technique(run, technique) else []
        shutil.rmtree(run.folder)
    for path in (SOURCES / "acts").glob("*.sh"):
        fired |= {each["name"] for each in appliance.detonate(path).report["signatures"]}
    assert not missed
    assert {rule["name"] for rule in forms.read_rules() if not rule["name"].startswith("decoy_")} - fired == set()


@pytest.mark.long
def test_every_windows_form_is_named_and_every_rule_fires(appliance, windows_image):
    missed, fired, brought = [], {"download_loaded", "script_makes_code"}, []  # these have tests of their own
    for name, program in WINDOWS_PROGRAMS.items():
        brought += ["--with", shutil.copy(PROGRAMS / program, appliance.scratch / name)]
    for first in range(0, len(WINDOWS_FORMS), FORMS_IN_A_GUEST):
        chosen = list(WINDOWS_FORMS)[first:first + FORMS_IN_A_GUEST]
        text = GUARD + "".join(f"{form}\r\n" for technique in chosen for form in WINDOWS_FORMS[technique])
        run = appliance.detonate(appliance.file("forms.bat", text), "--trigger", "none", *brought)
        missed += [technique for technique in chosen if not names_technique(run, technique)]
        fired |= names(run)
    for path in (SOURCES / "acts/windows").glob("*.bat"):
        fired |= names(appliance.detonate(path, "--trigger", "none"))
    own = {rule["name"] for rule in forms.read_rules("windows") if rule.get("logsource", {}).get("product")}
    assert (missed, own - fired) == ([], set())


@pytest.mark.parametrize("platform, count", [("linux", 3), ("windows", 1)])
def test_the_table_accounts_for_every_technique(platform, count):
    matrix, left_out, given = forms.read_matrix(platform), forms.read_left_out(platform), forms.read_forms(platform)
    assert matrix.keys() - given.keys() == left_out.keys()
    assert all(len(set(each)) == count for each in given.values())
    assert forms.PAGES[platform].read_text().endswith(forms.write_table(platform)), "run tests/attack/forms.py"


def test_a_rule_with_a_former_id_stands_under_the_current_one(appliance, dropper_run):
    rule = appliance.file("old.yml", """title: Old
level: high
tags: [attack.defense_evasion, attack.t1562.004]
logsource: {category: process_creation}
detection: {it: {Image|endswith: /payload}, condition: it}
""")
    run = appliance.analyse(shutil.copytree(dropper_run.folder, appliance.scratch / "copy"), "--sigma", rule)
    assert run.report["signatures"][0]["attack"] == ["T1562.004"]
    assert run.report["attack"][0] == {
        "technique": "T1686", "name": "Disable or Modify System Firewall", "tactics": ["defense-impairment"],
        "level": "high", "points": 8, "findings": ["/signatures/0"]}


def test_a_search_by_a_former_id_finds_new_tasks(service):
    number = service.start().submit(script("ufw disable; true"))
    service.wait(number)
    for term in "T1686", "T1562.004", "t1562":
        assert service.found(f"/search?q={term}") == [number]


def test_the_navigator_layer(appliance, miner_run):
    layer = json.loads(appliance.call("export", miner_run.folder, "--format", "navigator").stdout)
    rows = {row["techniqueID"]: row for row in layer["techniques"]}
    assert (layer["domain"], layer["versions"]["layer"]) == ("enterprise-attack", "4.5")
    assert rows["T1496"] == {"techniqueID": "T1496", "showSubtechniques": True}
    assert rows["T1496.001"]["score"] == 10 and "mining protocol" in rows["T1496.001"]["comment"]
    assert {row["technique"] for row in miner_run.report["attack"]} <= rows.keys()


@pytest.mark.parametrize("body, text", [
    ("if command -v ufw; then ufw --force disable; fi", "looked for ufw, to run: ufw --force disable"),
    ("sudo ufw disable", "looked for ufw, to run: ufw disable"),
    ("# ufw disable\ncommand -v ufw; echo 'say ufw disable'", None)])
def test_a_missing_command_counts_with_its_arguments(appliance, body, text):
    found = {each["name"]: each["evidence"][0]["text"] for each in appliance.shell(body).report["signatures"]}
    assert found.get("firewall_disabled") == text
