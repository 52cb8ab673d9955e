"""Measures a run against its peers, in alternating pairs: run_bench.py [--engine NAME] [--keep DIR] [MEASURE...]

Each figure is a median, with the least and the most. docs/performance.md has the method and the results.
"""
import argparse
import collections
import contextlib
import json
import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from datetime import datetime
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE.parent / "e2e"))
import documents  # noqa: E402
import packages  # noqa: E402
from appliance import BUILD, Appliance, descendants, events_of, roles_of, users_home, wait_until  # noqa: E402
from live import Guest  # noqa: E402
from pairs import compare, spread  # noqa: E402
from peer import Peer  # noqa: E402
from service import Service, script  # noqa: E402

MIB = 1024  # in the kernel's kB


def memory_of(pid):
    """Each mapping's (size, resident, proportional share), in kB."""
    return [tuple(int(re.search(rf"^{name}: +(\d+)", part, re.MULTILINE)[1]) for name in ("Size", "Rss", "Pss"))
            for part in Path(f"/proc/{pid}/smaps").read_text().split("VmFlags")[:-1]]


class Bench:
    def __init__(self, appliance, pairs):
        self.appliance, self.pairs = appliance, pairs
        self.trivial = appliance.script("true")
        # This also proves that /dev/kvm is safe to use, before the peer is let near it.
        self.run(self.trivial)
        self.peer = Peer(appliance.home / "images/server", "kvm" if appliance.engine == "kvm" else "tcg",
                         appliance.home)

    def run(self, sample, *arguments):
        start = time.perf_counter()
        process, folder = self.appliance.start(sample, *arguments)
        _, errors = process.communicate()
        elapsed = time.perf_counter() - start
        assert process.returncode == 0, errors
        self.report = json.loads((folder / "report.json").read_text())
        assert self.report["run"]["outcome"] == "completed", self.report["run"]
        shutil.rmtree(folder)
        return elapsed

    def first_reply(self):
        return float(subprocess.check_output([BUILD / "tests/first-reply", self.appliance.home, self.appliance.engine]))

    def measure_restore(self):
        self.peer.first_reply()
        compare("first reply, and QEMU's", self.first_reply, self.peer.first_reply, self.pairs)

    def measure_run(self):
        self.peer.first_reply()
        compare("a trivial run, and QEMU's first reply", lambda: self.run(self.trivial),
                self.peer.first_reply, self.pairs)

    def timed(self, *words):
        """Also ends a guest that the command has made, once the clock has stopped."""
        start = time.perf_counter()
        result = self.appliance.call("guest", *words)
        elapsed = time.perf_counter() - start
        assert result.returncode == 0, result.stderr
        if words[0] == "fork":
            Guest(self.appliance, result).end()
        return elapsed

    def measure_live(self):
        guest = Guest.start(self.appliance)
        guest.do("checkpoint", "first")
        compare("exec of true, and a trivial run", lambda: self.timed("exec", guest.id, "--", "true"),
                lambda: self.run(self.trivial), self.pairs)
        for words in ["checkpoint", guest.id, "last"], ["fork", guest.id]:
            compare(f"a {words[0]} after a small change, and a restore",
                    lambda: (guest.shell("date >>/root/a"), self.timed(*words))[1], self.first_reply, self.pairs)
        guest.end()

    def measure_release(self):
        """RELEASE is that version's program, and RELEASE_HOME a state folder that has its image."""
        if "RELEASE" not in os.environ:
            return print("release: skipped, since RELEASE is not set")

        def theirs():
            start = time.perf_counter()
            subprocess.run([os.environ["RELEASE"], "run", self.trivial], check=True, capture_output=True,
                           env={**self.appliance.environment, "DETONATOR_HOME": os.environ["RELEASE_HOME"]})
            return time.perf_counter() - start

        theirs()
        compare("a trivial run, and the release's", lambda: self.run(self.trivial), theirs, self.pairs)

    def measure_boot(self):
        compare("a trivial run, and a cold boot", lambda: self.run(self.trivial), self.peer.cold_boot, 2)

    def measure_sleep(self):
        sample = self.appliance.script("sleep 600; echo >/tmp/acted", "sleeper.sh")
        compare("a sleeper's run, and its sleep", lambda: self.run(sample, "--guest-time", "700"),
                lambda: 600, self.pairs)

    def measure_reading(self):
        text = "".join(f"<p>Paragraph {number} of a usual letter, <a href='https://a.test/{number}'>with a link</a>."
                       for number in range(20))
        lines = "BT /F 10 Tf 72 700 Td 12 TL " + "(One of the fifty lines of a usual invoice's page.) ' " * 50 + "ET"
        for name, content in {
                "a.eml": documents.mail(text, text), "a.docx": documents.word(text), "a.xlsx": documents.excel(),
                "a.pdf": documents.pdf(drawings=[lines] * 2),
                "qr.eml": documents.mail(attachments={"a.pdf": documents.pdf(drawings=[
                    documents.drawn_qr_code("https://a.test/")])})}.items():
            compare(f"{name} to both reports, and a trivial run", lambda: self.run(self.appliance.file(name, content)),
                    lambda: self.run(self.trivial), self.pairs)

    def measure_page(self):
        """The cold browser's files are in the guest's page cache, and the guest's own start is taken off."""
        page = self.appliance.file("a.html", "<!DOCTYPE html><title>News</title><h1>News</h1><p>Nothing happened.")
        cold = self.appliance.script("/usr/lib/chromium/chromium --headless --no-sandbox --disable-gpu --no-first-run "
                                     "--disable-background-networking --user-data-dir=/tmp/new --window-size=1024,768 "
                                     "--screenshot=/tmp/a.png /tmp/a.html 2>/dev/null; test -s /tmp/a.png", "cold.sh")

        def theirs():
            self.run(cold, "--image", "desktop", "--with", page, "--net", "air-gapped")
            assert self.report["run"]["exit_code"] == 0
            return self.report["run"]["wall_seconds"] - self.bare

        self.run(self.trivial, "--image", "desktop")
        self.bare = self.report["run"]["wall_seconds"]
        compare("a simple page, and a cold browser", lambda: self.run(page), theirs, 3)

    def measure_package(self):
        """The guest's own start is taken off the bare installation."""
        package = self.appliance.file("a.tgz", packages.npm({"index.js": "module.exports = 1"}))
        install = self.appliance.script(
            "cd /root/src/storefront && npm install --no-audit --no-update-notifier /tmp/a.tgz", "install.sh")

        def theirs():
            self.run(install, "--image", "developer", "--with", package)
            assert self.report["run"]["exit_code"] == 0
            return self.report["run"]["wall_seconds"] - self.bare

        self.run(self.trivial, "--image", "developer")
        self.bare = self.report["run"]["wall_seconds"]
        compare("a small npm package, and its bare installation", lambda: self.run(package), theirs, 3)

    def measure_monitor(self):
        self.run(HERE / "workloads.sh", "--guest-time", "9999", "--", "monitor")
        lines = re.findall(r"(\w+) (programs|files) (\d+)",
                           self.report["run"]["stdout"] + self.peer.without_hooks(HERE / "workloads.sh"))
        for workload in "programs", "files":
            times = {label: [int(taken) / 1e9 for who, which, taken in lines if (who, which) == (label, workload)]
                     for label in ("plain", "monitor", "strace")}
            plain, monitor, strace = map(statistics.median, times.values())
            print(f"{workload}, in guest seconds:", *(f"{label} {spread(each)};" for label, each in times.items()),
                  f"ratio {monitor / plain:.2f}; share of strace's overhead {(monitor - plain) / (strace - plain):.2f}")

    def hold_guests(self, count):
        """Returns each one's processes, once its sample has done a little work. All then end correctly."""
        sample = self.appliance.script('echo "$1" >/tmp/started; while [ ! -e /never ]; do sleep 5; done', "idler.sh")
        started = []
        for number in range(count):
            started.append(self.appliance.start(sample, "--real-time", "--timeout", "86400", "--guest-time",
                                                str(20 + count * self.patience), "--", str(number)))
            wait_until(lambda: "/usr/bin/sleep" in events_of(started[-1][1]))
        assert all(process.poll() is None for process, _ in started), "the first had ended before the last began"
        yield [{**roles_of(process.pid), "supervisor": process.pid} for process, _ in started]
        for number, each in enumerate(started):
            assert self.appliance.finish(*each).kept("/tmp/started") == b"%d\n" % number

    def measure_memory(self):
        self.patience, totals = 2 * self.run(self.trivial), []
        for count in 1, 32:
            for guests in self.hold_guests(count):
                totals.append(sum(share for roles in guests for pid in roles.values() for *_, share in memory_of(pid)))
                if count == 1 and "machine-kvm" in guests[0]:
                    own = sum(resident for size, resident, _ in memory_of(guests[0]["machine-kvm"]) if size < 128 * MIB)
                    print(f"our VMM's resident memory beyond guest pages: {own / MIB:.2f} MiB", flush=True)
        print(f"one guest: {totals[0] / MIB:.0f} MiB; 32 guests, all correct: {totals[1] / MIB:.0f} MiB;"
              f" each adds {(totals[1] - totals[0]) / 31 / MIB:.1f} MiB of its 512")

    def measure_workers(self):
        def rate(workers, samples=12, release=False):
            with self.serve(release) as service:
                service.start(workers=workers).wait(service.submit(script()))
                start = time.perf_counter()
                for number in range(samples):
                    service.submit(script(f"# {number}"))
                wait_until(lambda: len(service.log("reported")) > samples)
                return 60 * samples / (time.perf_counter() - start)

        compare("two workers, and one", lambda: rate(2), lambda: rate(1), 3, "a minute")
        if "RELEASE" in os.environ:
            compare("one worker, and the release's", lambda: rate(1), lambda: rate(1, release=True), 3, "a minute")

    @contextlib.contextmanager
    def serve(self, release=False):
        with tempfile.TemporaryDirectory() as name, Service(Appliance(
                Path(os.environ["RELEASE_HOME"]) if release else self.appliance.home, self.appliance.engine,
                Path(name))) as service:
            service.program = os.environ["RELEASE"] if release else service.program
            yield service

    def measure_warm(self):
        """From before the request to the log's line for the verdict."""
        def submit(service, is_warm):
            time.sleep(self.rest)
            assert not is_warm or service.spares()
            start = time.time()
            number = service.submit(script("true"))
            wait_until(lambda: service.log("reported")[-1:] and service.log("reported")[-1]["task"] == number)
            return datetime.fromisoformat(service.log("reported")[-1]["time"]).timestamp() - start

        self.rest = 2 * self.run(self.trivial)
        with self.serve() as warm, self.serve() as cold:
            warm.start(keep_warm="yes"), cold.start()
            self.peer.first_reply()
            compare("to the verdict with a guest waiting, and QEMU's first reply", lambda: submit(warm, True),
                    lambda: (time.sleep(self.rest), self.peer.first_reply())[1], self.pairs)
            compare("the same, and with none waiting", lambda: submit(warm, True), lambda: submit(cold, False),
                    self.pairs)

    def measure_waiting(self):
        totals = []
        for count in 1, 16:
            with self.serve() as service:
                service.start(workers=count, keep_warm="yes")
                wait_until(lambda: len(service.spares()) == count)
                time.sleep(5)
                totals.append(collections.Counter())
                for pid in descendants(service.process.pid):
                    totals[-1][Path(f"/proc/{pid}/comm").read_text().strip()] += sum(pss for *_, pss in memory_of(pid))
        each = {name: (total - totals[0][name]) / 15 / MIB for name, total in totals[1].most_common()}
        print(f"each waiting guest adds {sum(each.values()):.1f} MiB:",
              ", ".join(f"{name} {share:.1f}" for name, share in each.items() if share > 0.1))


def main():
    measures = [name.removeprefix("measure_") for name in vars(Bench) if name.startswith("measure_")]
    parser = argparse.ArgumentParser(description=__doc__, epilog=f"The measures are: {', '.join(measures)}.")
    parser.add_argument("--engine", choices=["kvm", "emulated"], default="emulated")
    parser.add_argument("--keep", type=Path, help="keep the snapshots in this folder, to save the boots next time")
    parser.add_argument("--pairs", type=int, default=9)
    parser.add_argument("measures", nargs="*", default=measures)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        home = (options.keep or Path(scratch, "home")).resolve()
        home.mkdir(exist_ok=True)
        if not (home / "images").exists():
            (home / "images").symlink_to(users_home() / "images")
        bench = Bench(Appliance(home, options.engine, Path(scratch)), options.pairs)
        for name in options.measures:
            getattr(bench, f"measure_{name}")()


main()
