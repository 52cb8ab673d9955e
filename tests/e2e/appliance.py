"""Drives the built detonator as a user would."""
import json
import logging
import os
import re
import subprocess
import time
from contextlib import suppress
from pathlib import Path

import jsonschema

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / "build"
DETONATOR = BUILD / "bin/detonator"
SOURCES = ROOT / "tests/samples-benign"
PROGRAMS = BUILD / "samples"
MARKER = "SAMPLE_IN_TEST_GUEST"
PATIENCE = int(os.environ.get("TEST_PATIENCE", 900))  # seconds; only so that a hang ends
SCHEMA = jsonschema.Draft202012Validator(json.loads((ROOT / "reports/report.schema.json").read_text()))


def users_home():
    state = os.environ.get("XDG_STATE_HOME") or Path.home() / ".local/state"
    return Path(os.environ.get("DETONATOR_HOME") or Path(state) / "detonator").resolve()


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.1)


def descendants(pid):
    children = []
    with suppress(FileNotFoundError, ProcessLookupError):
        children = [int(child) for child in Path(f"/proc/{pid}/task/{pid}/children").read_text().split()]
    return children + [later for child in children for later in descendants(child)]


def signal_each(pids, number):
    for pid in pids:
        with suppress(ProcessLookupError):
            os.kill(pid, number)


def roles_of(pid):
    """The pid of each program that runs below the process, by its name."""
    return {Path(os.fsdecode(Path(f"/proc/{each}/cmdline").read_bytes().split(b"\0")[0])).name: each
            for each in descendants(pid)}


def read_cases(name):
    """What is expected, the title and the body of each case in a file of tests/samples-benign."""
    return re.findall(r"(?m)^(\w+): (.*)\n((?:  .*\n)+)", (SOURCES / name).read_text())


def events_of(folder):
    path = folder / "events.jsonl"
    return path.read_text() if path.exists() else ""


class Run:
    """A finished run's folder. Its report has been checked against the schema."""

    def __init__(self, folder, result):
        assert result.returncode == 0, result.stderr
        self.folder = folder
        self.summary = result.stdout
        self.progress = result.stderr
        self.report = json.loads((folder / "report.json").read_bytes().decode())
        SCHEMA.validate(self.report)
        self.run = self.report["run"]
        if self.run["outcome"] != "completed":  # pytest shows this only with a failure, which it often explains
            logging.warning("%s: %s: %s", folder.name, self.run["outcome"], self.run["reason"])
        self.stdout = self.run["stdout"]
        self.verdict = self.report["verdict"]["label"]
        self.processes = self.report["processes"]
        self.network = self.report["network"]
        self.files = {file["path"]: file for file in self.report["files"]}

    def tree(self):
        """Each process as (parent's id, cause, exe, argv)."""
        return [(p["parent"], p["cause"], p["exe"], p["argv"]) for p in self.processes]

    def chain(self):
        """A line for each step, indented below the one that it came of."""
        depths, lines = {None: -1}, []
        for index, step in enumerate(self.report["chain"]):
            depths[index] = depths[step["parent"]] + 1
            lines.append(f"{' ' * depths[index]}{step['how']} {step['kind']} {step['name']}")
        return lines

    def findings(self):
        return {each["name"] for each in self.report["signatures"] if each["points"]}

    def caveats(self):
        return " ".join(self.report["verdict"]["caveats"])

    def changes(self):
        return {path: file["ops"] for path, file in self.files.items() if file["changed"]}

    def connections(self):
        return [(c["proto"], c["dst"], c["dport"], c["process"], c["result"]) for c in self.network["connections"]]

    def actions(self):
        return [(action["action"], action["detail"], action["error"]) for action in self.report["actions"]]

    def content(self, entry):
        return (self.folder / "dropped" / entry["sha256"]).read_bytes()

    def kept(self, path):
        """What was last written to the path."""
        return self.content(self.files[path])

    def packets(self):
        """The capture as tcpdump reads it."""
        with open(self.folder / "capture.pcap", "rb") as capture:
            return subprocess.run(["tcpdump", "-tnr", "-"], stdin=capture, check=True, capture_output=True,
                                  text=True).stdout.splitlines()


class Appliance:
    def __init__(self, home, engine, scratch):
        self.home, self.engine, self.scratch = home, engine, scratch
        self.environment = {"PATH": os.environ["PATH"], "DETONATOR_HOME": str(home), "DETONATOR_ENGINE": engine}
        self.snapshot = home / f"snapshots/server-{engine}"
        self.runs = 0
        self.prefix = []  # a command that starts detonator somewhere else

    def call(self, *arguments, **variables):
        return subprocess.run([*self.prefix, DETONATOR, *arguments], env={**self.environment, **variables},
                              cwd=self.scratch, capture_output=True, text=True, timeout=PATIENCE,
                              stdin=subprocess.DEVNULL)

    def start(self, sample, *arguments):
        """Returns the process and the run's folder."""
        self.runs += 1
        folder = self.scratch / f"run-{self.runs}"
        command = [DETONATOR, "run", "--env", f"{MARKER}=1", "--timeout", "600", "--out", folder, sample, *arguments]
        return subprocess.Popen(self.prefix + command, env=self.environment, cwd=self.scratch, stdin=subprocess.DEVNULL,
                                stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True), folder

    def finish(self, process, folder):
        try:
            stdout, stderr = process.communicate(timeout=PATIENCE)
        finally:
            process.kill()
        return Run(folder, subprocess.CompletedProcess(process.args, process.returncode, stdout, stderr))

    def detonate(self, sample, *arguments):
        return self.finish(*self.start(sample, *arguments))

    def analyse(self, folder, *arguments):
        return Run(folder, self.call("analyse", folder, *arguments))

    def file(self, name, content):
        path = self.scratch / name
        path.write_bytes(os.fsencode(content))
        return path

    def script(self, body, name="sample.sh"):
        """A shell script that does nothing outside a test's guest."""
        return self.file(name, f'#!/bin/sh\n[ "${MARKER}" = 1 ] || exit 99\n{body}\n')

    def shell(self, body, *arguments):
        return self.detonate(self.script(body), *arguments)
