"""Drives live guests by the command line."""
import json
import subprocess
from contextlib import suppress
from pathlib import Path

from appliance import DETONATOR, MARKER, PATIENCE, Run


class Guest:
    def __init__(self, appliance, result):
        assert result.returncode == 0, result.stderr
        self.appliance, self.id = appliance, result.stdout.strip()
        self.folder = appliance.home / "guests" / self.id

    @classmethod
    def start(cls, appliance, *arguments):
        return cls(appliance, appliance.call("guest", "start", "--env", f"{MARKER}=1", "--timeout", "600", *arguments))

    def call(self, verb, *arguments):
        return self.appliance.call("guest", verb, self.id, *arguments)

    def do(self, verb, *arguments):
        result = self.call(verb, *arguments)
        assert result.returncode == 0, result.stderr
        return result.stdout

    def shell(self, command, *options):
        return self.do("exec", *options, "--", "sh", "-c", command)

    def pipe(self, content, *command):
        return subprocess.run([DETONATOR, "guest", "exec", self.id, "--", *command], env=self.appliance.environment,
                              input=content, capture_output=True, timeout=PATIENCE)

    def fork(self, *arguments):
        return Guest(self.appliance, self.call("fork", *arguments))

    def row(self):
        return next(row for row in listed(self.appliance) if row["id"] == self.id)

    def end(self, verb="end"):
        self.appliance.runs += 1
        folder = self.appliance.scratch / f"run-{self.appliance.runs}"
        return Run(folder, self.call(verb, "--out", folder))

    def supervisor(self):
        """The process that holds its lock."""
        for link in Path("/proc").glob("[0-9]*/fd/*"):
            with suppress(OSError):
                if link.readlink() == (self.folder / "lock").resolve():
                    return int(link.parts[2])


def listed(appliance):
    return json.loads(appliance.call("guest", "list", "--json").stdout)


def end_all(appliance):
    for row in listed(appliance):
        appliance.call("guest", "end", row["id"], "--out", appliance.scratch / f"left-{row['id']}")
