"""diff and batch."""
import json
import subprocess

import pytest

from appliance import DETONATOR, MARKER, SCHEMA, wait_until
from browser import Page

pytestmark = pytest.mark.any_engine

RESTLESS = """for _ in $TURNS; do (true); done
file=$(mktemp); folder=$(mktemp -d /var/tmp/work.XXXXXXXX); echo a >"$folder/$$.pid"; sed -i s/a/b/ "$folder/$$.pid"
python3 -c 'import tempfile; tempfile.mkstemp()'
sleep 9 & sleep 1; kill $!; cat /proc/$$/stat >"$file"; rm "$file"
for _ in $TURNS; do wget -qO /dev/null "http://gate.test/ping?when=$(date +%s)&id=$(openssl rand -hex 8)"; done"""
BRANCHING = "if curl -sm 2 -o page http://192.0.2.1/; then echo >/etc/init.d/job; /bin/true online; else touch off; fi"


def test_pids_times_retries_and_random_names_make_no_difference(appliance):
    sample = appliance.script(RESTLESS)
    first, second = (appliance.detonate(sample, "--env", f"TURNS={turns}") for turns in ("a", "a b c"))
    result = appliance.call("diff", first.folder, second.folder)
    assert (result.returncode, result.stdout.splitlines()[-1]) == (0, "Their behaviour is the same."), result.stdout
    assert first.report["behaviour_digest"] == second.report["behaviour_digest"]


def test_a_signal_counts_by_its_name_and_an_alarm_not_at_all(appliance):
    run = appliance.shell("sleep 9 & sleep 1; kill -USR1 $!; perl -e 'alarm 1; select $a, $a, $a, 0.98; 1 while 1'")
    assert run.processes[-1]["signal"] == "SIGALRM"
    assert [item["what"] for item in run.report["behaviour"] if item["kind"] == "action"] == [
        "signal SIGUSR1 to sleep (pid *)"]


def test_diff_sets_attempts_apart_from_endings(appliance):
    first, second = (appliance.shell(BRANCHING, "--net", net) for net in ("air-gapped", "simulated"))
    result = appliance.call("diff", first.folder, second.folder, "--json")
    found = json.loads(result.stdout)
    assert result.returncode == 1 and not found["same"]
    assert [item["what"] for item in found["only_in_first"]] == [
        "/usr/bin/touch off", "create /tmp/off", "times /tmp/off"]
    assert [item["what"] for item in found["only_in_second"][:3]] == [
        "/usr/bin/true online", "init /etc/init.d/job", "GET http://192.0.2.1/"]
    assert found["ended_differently"] == [
        {"kind": "connection", "what": "tcp 192.0.2.1 port 80", "first": "no_answer", "second": "connected"}]


def test_a_batch_resumes_and_survives_bad_samples_and_modes(appliance):
    (appliance.scratch / "in/deep").mkdir(parents=True)
    appliance.script("true", name="in/a-quiet.sh")
    appliance.file("in/b-empty", "")
    appliance.script(BRANCHING, name="in/deep/<i>branching.sh")
    out = appliance.scratch / "in/out"
    command = ["batch", "in", "--net", "air-gapped, Simulated,full", "--out", out, "--env", f"{MARKER}=1",
               "--workers", "2"]
    process = subprocess.Popen([DETONATOR, *command], env=appliance.environment, cwd=appliance.scratch)
    wait_until(lambda: list(out.glob("runs/*branching*/*/events.jsonl")) and list(out.glob("runs/*/*/run.json")))
    assert "another batch is running" in appliance.call(*command).stderr
    process.kill()
    process.wait()
    finished = {path: path.read_bytes() for path in out.glob("runs/*/*/run.json")}
    assert not (out / "batch.json").exists()

    wait_until(lambda: "another batch" not in appliance.call(*command, "--user", "user").stderr)
    assert 'has user "root", not "user"' in appliance.call(*command, "--user", "user").stderr
    result = appliance.call(*command)
    assert result.returncode == 0 and "[9/9]" in result.stderr
    assert finished == {path: path.read_bytes() for path in finished}
    for path in out.glob("runs/*/*/report.json"):
        SCHEMA.validate(json.loads(path.read_text()))

    branching, quiet, empty = json.loads((out / "batch.json").read_text())["samples"]
    assert [mode.get("verdict") for mode in branching["modes"].values()] == ["clean", "suspicious", None]
    assert [(row["kind"], list(row["outcomes"])) for row in branching["differences"][:3]] == [
        ("program", ["air-gapped"]), ("program", ["simulated"]), ("persistence", ["simulated"])]
    assert (branching["verdict_changed"], quiet["verdict_changed"], quiet["differences"]) == (True, False, [])
    assert {run["status"] for run in empty["runs"]} == {"refused"}
    assert "is empty" in empty["modes"]["simulated"]["reason"]

    page = Page(out / "index.html", appliance.scratch / "profile")
    assert {"<i>branching.sh", "verdict changed", "persistence, only here"} <= set(page.texts)
    assert page.texts.count("not comparable") == 5 and all((out / link).exists() for link in page.links)


def test_repeats_show_whether_a_sample_is_steady(appliance):
    samples = [appliance.script("true", name="steady.sh"), appliance.script("/bin/true $(openssl rand -hex 8)")]
    result = appliance.call("batch", *samples, "--net", "air-gapped", "--repeat", "2", "--out", "out",
                            "--env", f"{MARKER}=1")
    assert result.returncode == 0, result.stderr
    rows = json.loads((appliance.scratch / "out/batch.json").read_text())["samples"]
    assert {row["name"]: row["modes"]["air-gapped"]["stable"] for row in rows} == {
        "steady.sh": True, "sample.sh": False}
