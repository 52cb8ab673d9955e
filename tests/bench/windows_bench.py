"""Times Windows samples against an earlier release, and with and without the API trace, in alternating pairs.

docs/performance.md has the method and the results.
"""
import argparse
import json
import os
import subprocess
import tempfile
import time
from pathlib import Path

from pairs import compare

ROOT = Path(__file__).resolve().parents[2]
PROGRAMS = ROOT / "build/samples"
FURTHER = 10
UNTRACED = "--env", "WINEDEBUG=+pid,+loaddll"


def run(checkout, home, sample, *arguments):
    with tempfile.TemporaryDirectory() as scratch:
        start = time.perf_counter()
        subprocess.run([checkout / "build/bin/detonator", "run", "--engine", "emulated", "--out", f"{scratch}/run",
                        "--env", "SAMPLE_IN_TEST_GUEST=1", "--trigger", "none", "--timeout", "600", sample, *arguments],
                       env={**os.environ, "DETONATOR_HOME": home}, check=True, capture_output=True)
        elapsed = time.perf_counter() - start
        assert json.loads(Path(scratch, "run/report.json").read_text())["run"]["outcome"] == "completed"
    return elapsed


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("home", help="a state folder that has this version's image windows")
    parser.add_argument("release", type=Path, help="a checkout of the release, with its build")
    parser.add_argument("release_home", help="a state folder that has the release's image")
    options = parser.parse_args()
    ours, theirs, idle = (ROOT, options.home), (options.release, options.release_home), PROGRAMS / "idle-64.exe"
    with tempfile.TemporaryDirectory() as scratch:
        one, many, script = (Path(scratch, name) for name in ("one.bat", "many.bat", "a.ps1"))
        one.write_text("@idle-64.exe\r\n")
        many.write_text("@idle-64.exe\r\n" * (1 + FURTHER))
        script.write_text("Get-ChildItem C:\\users -Recurse | Measure-Object\r\n")

        def further(side):
            return (run(*side, many, "--with", idle) - run(*side, one, "--with", idle)) / FURTHER

        run(*ours, idle), run(*theirs, idle)
        compare("a program that does nothing", lambda: run(*ours, idle), lambda: run(*theirs, idle), 7)
        compare("each further process", lambda: further(ours), lambda: further(theirs), 3)
        for title, sample in {"a program that does nothing": [idle], "a dropper": [PROGRAMS / "dropper-64.exe"],
                              "a PowerShell script": [script],
                              "nothing but 20,000 traced calls": [PROGRAMS / "acts.exe", "--", "calls"]}.items():
            compare(f"the trace, for {title}", lambda: run(*ours, *sample),
                    lambda: run(*ours, sample[0], *UNTRACED, *sample[1:]), 3)


main()
