"""Measures the service, as ratios within one call.

    /usr/bin/python3 tests/bench/service_bench.py scale    100,000 stored tasks against 10,000
    /usr/bin/python3 tests/bench/service_bench.py soak     memory and descriptors over 1,000 runs in real guests
"""
import http.client
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "e2e"))
from appliance import BUILD, Appliance, users_home, wait_until  # noqa: E402
from service import Receiver, Service, script  # noqa: E402

SIZES = 10_000, 100_000
ROUNDS = 200
QUERIES = {
    "list, first page": "/tasks", "list, a middle page": "/tasks?before={middle}",
    "list by status": "/tasks?status=pending", "list by verdict": "/tasks?verdict=malicious",
    "list by tag": "/tasks?tag=tag-7", "counts": "/status", "search a hash": "/search?q=hash-1-{some}",
    "search an indicator": "/search?q=host-2-{some}", "search a rule": "/search?q=rule-3-7",
    "search a technique": "/search?q=technique:technique-1-3", "search similar": "/search?q=similar:{some}"}


def make_service(folder):
    folder.mkdir()
    return Service(Appliance(users_home(), "auto", folder))


def time_query(service, connection, path):
    start = time.perf_counter_ns()
    connection.request("GET", "/api/v1" + path, headers={"Authorization": f"Bearer {service.token}"})
    reply = connection.getresponse()
    body = reply.read()
    elapsed = time.perf_counter_ns() - start
    assert reply.status == 200 and not body.startswith(b'{"tasks":[]'), (path, body)
    return elapsed


def report(name, times):
    small, large = (statistics.median(each) / 1e6 for each in times)
    print(f"{name:22}{small:8.2f} ms{large:8.2f} ms{large / small:7.2f}", flush=True)


def scale(folder):
    """The two queues take turns, so that both meet the same noise. Each figure is a median."""
    with ExitStack() as stack:
        services = [stack.enter_context(make_service(folder / str(size))) for size in SIZES]
        for service, size in zip(services, SIZES):
            subprocess.run([BUILD / "tests/fill-queue", service.home, "fill", str(size)], check=True)
            service.start(workers=0)
        print(f"{'':22}{SIZES[0]:11,}{SIZES[1]:11,}  ratio")
        for name, path in QUERIES.items():
            times = [], []
            connections = [http.client.HTTPConnection("127.0.0.1", service.port) for service in services]
            for turn in range(ROUNDS):
                for service, connection, size, own in zip(services, connections, SIZES, times):
                    some = size // ROUNDS * turn + 1
                    own.append(time_query(service, connection, path.format(middle=size // 2, some=some)))
            report(name, times)
        times = [], []
        for _ in range(10):
            for service, own in zip(services, times):
                printed = subprocess.check_output([BUILD / "tests/fill-queue", service.home, "claim", "20"])
                own += map(int, printed.split())
        report("claim", times)
        print(f"queue.db has {(services[1].home / 'queue.db').stat().st_size // SIZES[1]} bytes for each task")


def usage(service):
    """Anonymous memory in KiB, and descriptors, of all the lasting processes."""
    pids = [service.process.pid, *service.pids("det-")]
    return (sum(int(re.search(r"RssAnon:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[1]) for pid in pids),
            sum(len(os.listdir(f"/proc/{pid}/fd")) for pid in pids))


def soak(folder):
    """Half come by the folder, each ends in a webhook, and retention keeps removing the oldest."""
    with make_service(folder / "soak") as service, Receiver() as receiver:
        service.start(workers=2, keep_size="3M", **receiver.settings)
        for done in range(100, 1001, 100):
            for index in range(done - 100, done, 2):
                service.submit(script(f"echo {index}"))
                service.drop(f"{index}.sh", script(f"echo {index + 1}"))
            wait_until(lambda: len(receiver.calls) == done)
            service.results(done // 2)
            assert service.get("/status")["ended"]["reported"] == done
            for path in "report", "export/stix", "evidence.zip", "progress":
                assert service.api("GET", f"/tasks/{done}/{path}").status == 200
            time.sleep(1)
            memory, descriptors = usage(service)
            print(f"after {done:4} runs: {memory:6} KiB, {descriptors} descriptors", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        {"scale": scale, "soak": soak}[sys.argv[1]](Path(scratch))
