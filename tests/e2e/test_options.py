"""What the run options change inside the guest."""
import datetime
import hashlib
import json
import os
import random
import time

import pytest


def test_the_date_is_right_and_randomness_is_fresh(appliance):
    before = time.time()
    runs = [appliance.shell("date +%s; od -An -tx1 -N16 /dev/urandom") for _ in range(2)]
    dates, noise = zip(*(run.stdout.splitlines() for run in runs))
    assert all(int(before) - 1 <= int(date) <= time.time() for date in dates)
    assert noise[0] != noise[1]


@pytest.mark.long_on_kvm
def test_clock_user_environment_input_and_companions(appliance):
    big = random.Random(1).randbytes(1_000_003)
    run = appliance.shell(
        'date +%s; id -un; echo "$HOME $COLOUR"; cat; sha256sum <big; cat /etc/shadow',
        "--clock", "2031-04-01T11:30+02:00", "--user", "user", "--env", "COLOUR=red", "--env=COLOUR=a=b",
        "--stdin", appliance.file("typed", "typed in\n"), "--with", appliance.file("big", big))
    date, *rest = run.stdout.splitlines()
    wanted = datetime.datetime(2031, 4, 1, 9, 30, tzinfo=datetime.timezone.utc).timestamp()
    assert wanted <= int(date) < wanted + 3600
    assert rest == ["user", "/home/user a=b", "typed in", f"{hashlib.sha256(big).hexdigest()}  -"]
    assert {process["user"] for process in run.processes} == {"user"}
    assert (run.files["/etc/shadow"]["failed"], run.files["/etc/shadow"]["errors"]) == (["read"], ["EACCES"])
    assert (run.folder / "input/with-1").read_bytes() == big


@pytest.mark.long_on_kvm
def test_any_bytes_in_names_and_arguments_can_be_recovered(appliance):
    name = os.fsdecode(b"-a b'\"\n\x1b[2J\xff\\x41" + "я".encode())
    run = appliance.detonate(appliance.script(': >"$1"', name), "--", os.fsdecode(b"\xfe\n"), "")
    escaped = "-a b'\"\n\x1b[2J\\xff\\x5cx41я"
    assert run.report["sample"]["name"] == escaped
    assert run.processes[0]["argv"] == ["/bin/sh", f"/tmp/{escaped}", "\\xfe\n", ""]
    assert run.changes() == {"/tmp/\\xfe\n": ["create"]}
    assert "\x1b" not in run.summary


@pytest.mark.any_engine
@pytest.mark.parametrize("content, adaptations", [
    (b"\xef\xbb\xbf#!/bin/sh\r\necho ran\r\n", 2),
    (b"echo ran\n", 1),
    (b"import sys\r\nsys.stdout.write('ran\\n')\r\n", 2),
    (b'use strict;\nprint "ran\\n";\n', 1),
])
def test_scripts_run_however_they_were_saved(appliance, content, adaptations):
    run = appliance.detonate(appliance.file("invoice.txt", content))
    assert (run.stdout, len(run.report["sample"]["adapted"])) == ("ran\n", adaptations)
    assert run.report["sample"]["sha256"] == hashlib.sha256(content).hexdigest()


@pytest.mark.any_engine
def test_json_goes_to_standard_output_and_the_run_to_the_state_folder(appliance):
    result = appliance.call("run", "--json", appliance.file("quiet", "#!/bin/sh\n"))
    folder = result.stderr.split("the run is in ")[1].strip()
    assert folder.startswith(f"{appliance.home}/runs/")
    with open(f"{folder}/report.json") as stored:
        assert json.loads(result.stdout) == json.load(stored)
