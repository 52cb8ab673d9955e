"""Measures how many tasks a second PostgreSQL hands out and takes back, with 1, 8 and 64 claimers."""
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "e2e"))
from appliance import BUILD  # noqa: E402
from servers import Postgres  # noqa: E402

TASKS = 1280
ROUNDS = 3


def rate(postgres, verb, claimers):
    """Each claimer is a process with a connection of its own, and they start together."""
    with tempfile.TemporaryDirectory() as home:
        def command(*words):
            return [BUILD / "tests/fill-queue", home, *map(str, words), url]

        url = postgres.make_queue()
        subprocess.run(command("queue", 2000), check=True)
        postgres.ask("ANALYZE", url)
        processes = [subprocess.Popen(command(verb, TASKS // claimers), stdin=subprocess.PIPE,
                                      stdout=subprocess.DEVNULL) for _ in range(claimers)]
        time.sleep(0.5 + claimers / 40)
        start = time.perf_counter()
        for process in processes:
            process.stdin.close()
        assert [process.wait() for process in processes] == [0] * claimers
        elapsed = time.perf_counter() - start
        assert postgres.ask("SELECT count(*), max(attempts) FROM tasks WHERE attempts > 0", url) == f"{TASKS}|1"
        return TASKS / elapsed


with Postgres() as server:
    for verb, title in ("claim", "claims"), ("work", "claims with their reports"):
        rounds = [[rate(server, verb, claimers) for claimers in (1, 8, 64)] for _ in range(ROUNDS)]
        for claimers, rates in zip((1, 8, 64), zip(*rounds)):
            ratio = statistics.median(each / first[0] for each, first in zip(rates, rounds))
            print(f"{title} a second, {claimers} at once: {statistics.median(rates):.0f}"
                  f" ({min(rates):.0f} to {max(rates):.0f}); {ratio:.2f} of one's", flush=True)
