"""Measures the analysis against an earlier release's, in alternating pairs. It needs no guest.

docs/performance.md has the method and the results.
"""
import argparse
import json
import os
import shutil
import statistics
import subprocess
import tarfile
import tempfile
import time
from pathlib import Path
from types import SimpleNamespace

ROOT = Path(__file__).resolve().parents[2]
RULE = """title: Starts a program from a hidden folder
level: high
logsource: {product: linux, category: process_creation}
detection: {selection: {Image|contains: /.x11/}, condition: selection}
"""


def spread(values):
    return f"{statistics.median(values):.3g} ({min(values):.3g} to {max(values):.3g})"


def flood(first, count):
    """The sample goes on to start programs that open, look for and write files."""
    for number in range(count):
        instance, step = 10**6 + number // 100 * 2, number % 100
        event = ({"event": "fork", "image": instance - 1, "parent": first["image"], "name": "sh"} if step == 0
                 else {**first, "image": instance, "replaced": instance - 1, "argv": ["sh", str(number)]} if step == 1
                 else {"event": "exit", "status": 0} if step == 99
                 else {"event": "write", "path": f"/tmp/out/{number}"} if step % 10 == 0
                 else {"event": "find", "path": f"/opt/absent/{number}", "result": -2} if step % 10 == 1
                 else {"event": "open", "path": f"/usr/share/data/{number % 5000}", "read": True})
        yield {"image": instance, "pid": 999, "ppid": 1, "uid": 0, "result": 0, "repeat": 1, **event,
               "seq": 1000 + number, "time": first["time"] + number}


class Bench:
    def __init__(self, options, scratch):
        self.options, self.scratch = options, scratch
        self.builds = {"ours": ROOT / "build", "release": options.release}

    def unpack(self, name, target):
        with tarfile.open(ROOT / f"tests/recorded/{name}.tar.xz") as archive:
            archive.extractall(self.scratch / target)
        return self.scratch / target

    def call(self, who, *arguments):
        start = time.perf_counter()
        process = subprocess.Popen([self.builds[who] / "bin/detonator", *arguments], stdout=subprocess.PIPE,
                                   stderr=subprocess.DEVNULL, env={"DETONATOR_HOME": self.scratch / who})
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
        assert status == 0
        return SimpleNamespace(seconds=time.perf_counter() - start, processor=usage.ru_utime + usage.ru_stime,
                               megabytes=usage.ru_maxrss * 1024 / 1e6, output=output)

    def pairs(self, title, count, measure):
        results = [{who: measure(who) for who in list(self.builds)[::-1 if number % 2 else 1]}
                   for number in range(count)]
        for what in results[0]["ours"]:
            ours, theirs = ([pair[who][what] for pair in results] for who in self.builds)
            print(f"{title}, {what}: {spread(ours)} against {spread(theirs)};"
                  f" ratio {statistics.median(theirs) / statistics.median(ours):.1f}", flush=True)

    def measure_events(self):
        for count in 100_000, 1_000_000:
            folder = self.unpack("trivial", f"flood-{count}")
            with open(folder / "events.jsonl", "r+") as file:
                first = next(event for event in map(json.loads, file.readlines()) if event["event"] == "exec")
                file.writelines(json.dumps(event, separators=",:") + "\n" for event in flood(first, count))

            def measure(who):
                (folder / "report.json").unlink(missing_ok=True)
                result = self.call(who, "analyse", folder)
                return {"seconds": result.seconds, "MB": result.megabytes}

            self.pairs(f"{count:,} events", 3, measure)

    def measure_rules(self):
        if not self.options.sigma:
            return print("rules: skipped, since --sigma names no folder")
        folder = self.unpack("trivial", "trivial")

        def measure(who):
            with_rules = self.call(who, "analyse", folder, "--sigma", self.options.sigma)
            return {"added processor seconds": with_rules.processor - self.call(who, "analyse", folder).processor}

        self.pairs("the first run with the rules", 1, lambda who: self.call(who, "analyse", folder) and measure(who))
        self.pairs("later runs with the rules", 15, measure)

    def measure_hunt(self):
        """The tasks are the recorded runs in rotation. One in a hundred is the one that the rule matches."""
        runs = {path.stem: self.unpack(path.stem, f"runs/{path.stem}") for path in ROOT.glob("tests/recorded/*.json")}
        for run in runs.values():
            self.call("release", "analyse", run)
        matching, others = runs.pop("miner"), sorted(runs.values())
        (self.scratch / "rule.yml").write_text(RULE)
        for who in self.builds:
            subprocess.run([ROOT / "build/tests/fill-queue", self.scratch / who, "fill", str(self.options.tasks)],
                           check=True)
            for number in range(1, self.options.tasks + 1):
                shutil.copytree(matching if number % 100 == 1 else others[number % len(others)],
                                self.scratch / who / f"tasks/{number}", copy_function=os.link)

        def measure(who):
            result = self.call(who, "hunt", "--sigma", self.scratch / "rule.yml", "--json")
            hunt = json.loads(result.output)
            print(f"{who}: searched {hunt['searched']}, matched {hunt['matched']}, unreadable {hunt['unreadable']}")
            return {"seconds": result.seconds}

        self.pairs("a hunt", 1, measure)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("release", type=Path, help="the build folder of the release to compare with")
    parser.add_argument("measures", nargs="*", default=["events", "rules", "hunt"])
    parser.add_argument("--sigma", type=Path, help="a folder of rules, such as SigmaHQ's")
    parser.add_argument("--tasks", type=int, default=12000, help="for the hunt; a tenth stay pending")
    options = parser.parse_intermixed_args()
    with tempfile.TemporaryDirectory() as scratch:
        for name in options.measures:
            getattr(Bench(options, Path(scratch)), f"measure_{name}")()


main()
