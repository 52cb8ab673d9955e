"""A guest whose kernel and agent are the attacker's ends its own run, with a reason, and nothing else."""
import hashlib
import json
import re
import struct

import pytest

import wire
from appliance import PATIENCE
from wire import event, frame, status


@pytest.fixture
def our_vmm(rogue):
    if rogue.engine != "kvm":
        pytest.skip("it is for the devices of our VMM")
    return rogue


@pytest.fixture(autouse=True)
def the_host_stays_healthy(rogue):
    """The snapshot is as it was, and nothing was written but the run's folder."""
    yield
    snapshot = rogue.home / f"snapshots/rogue-{rogue.engine}"
    assert json.loads((snapshot / "stamps.json").read_text()) == {
        name: "%d %d.%09d" % ((found := (snapshot / name).stat()).st_ino, *divmod(found.st_ctime_ns, 10**9))
        for name in ("memory", "state")}
    for path in rogue.scratch.rglob("*"):
        assert re.fullmatch(r"sample.sh|frames-\d|run-\d(/(\w+\.(jsonl?|html|pcap|log)|input(/sample|/stdin)?"
                            r"|(dropped|originals|memory)(/[0-9a-f]{64})?))?", str(path.relative_to(rogue.scratch)))


@pytest.mark.parametrize("act, what", [
    ("loop", "a chain of descriptors that loops"),
    ("overlap", "a request that is too large"),
    ("self", "more requests than its queue holds"),
    ("outside", "a buffer outside its memory"),
    pytest.param("wrap", "a buffer outside its memory", marks=pytest.mark.long),
    pytest.param("index", "a descriptor outside its queue", marks=pytest.mark.long),
    pytest.param("indirect", "an indirect descriptor, which was not offered", marks=pytest.mark.long),
    pytest.param("ahead", "more requests than its queue holds", marks=pytest.mark.long),
    pytest.param("ring", "a queue with a bad size or address", marks=pytest.mark.long),
])
def test_bad_descriptors(our_vmm, act, what):
    run = our_vmm.perform(act)
    assert (run.run["outcome"], run.run["reason"]) == ("guest_down", f"the guest gave its disk {what}")
    assert run.verdict == "inconclusive"


def test_every_port_and_register(our_vmm):
    run = our_vmm.perform("ports")
    assert (run.run["outcome"], run.run["reason"]) == ("guest_down", "the guest rebooted")
    assert (run.folder / "console.log").read_bytes().endswith(b"every port was touched\n")


@pytest.mark.parametrize("act, kept, cut", [
    ("console", 16384, []),
    pytest.param("console-long", 2**20, ["console bytes not kept: 1000"], marks=pytest.mark.long)])
def test_a_flood_of_the_console(rogue, act, kept, cut):
    run = rogue.perform(act)
    assert (run.run["reason"], run.run["truncated"]) == ("the guest halted", cut)
    assert (run.folder / "console.log").stat().st_size == kept
    assert "\x1b" not in run.summary + run.progress


def on_one_engine(*case):
    return pytest.param(*case, marks=pytest.mark.long_on_kvm)


@pytest.mark.parametrize("reason, frames", [
    ("sent bytes that are no frame", frame(wire.EVENT, length=wire.MAX_PAYLOAD + 1)),
    on_one_engine("sent bytes that are no frame", frame(wire.CONTENT, length=2**32 - 1)),
    on_one_engine("sent bytes that are no frame", event(4, wire.OPEN, b"/cut/off")[:-4] + status() * 2),
    on_one_engine("sent an event that makes no sense", frame(wire.EVENT, bytes(10))),
    on_one_engine("sent an event whose parts do not fit it", frame(wire.EVENT, event(4, wire.OPEN, b"/cut")[8:-1])),
    ("sent an event out of order", event(5, wire.OPEN, b"/skipped")),
    on_one_engine("sent an event out of order", event(3, wire.OPEN, b"/replayed")),
    on_one_engine("sent a status that makes no sense", status(time=1999)),
    on_one_engine("started again in the middle of a run", wire.hello()),
    on_one_engine("sent a frame of the unknown type 2", frame(2, b"\0" * 8 + b"/etc/passwd")),
    on_one_engine("sent more files than its limit", b"".join(event(4 + n, wire.ORIGINAL, b"/a") for n in range(4000))),
], ids=lambda value: value if isinstance(value, str) else "")
def test_breaches_of_the_protocol(rogue, reason, frames):
    run = rogue.perform("spin", frames)
    assert (run.run["outcome"], run.run["reason"]) == ("monitor_lost", f"the agent {reason}")
    assert run.verdict == "inconclusive"


@pytest.mark.long_on_kvm
def test_endless_content_fills_no_disk(rogue):
    run = rogue.perform("pour")
    assert run.run["reason"] == "the agent sent more content than its limit"
    assert sum(path.stat().st_size for path in run.folder.rglob("*")) < 2**20


@pytest.mark.parametrize("act, reason", [
    ("halt", "the guest halted"),
    pytest.param("spin", "the agent fell silent in the middle of a frame", marks=pytest.mark.long)])
def test_a_frame_that_never_ends(rogue, act, reason):
    run = rogue.perform(act, event(4, wire.WRITE, b"/root/after")[:-3])
    assert (run.run["reason"], list(run.changes())) == (reason, ["/root/before"])


def test_names_never_become_paths(rogue):
    names = [b"../escaped", b"/../../escaped", bytes(rogue.scratch / "escaped"), b"../run.json",
             b"a\0/../b", b"\x1bc\xff"]
    frames, number = b"", 4
    for name in names:
        for kind in wire.DROPPED, wire.ORIGINAL:
            frames += event(number, wire.WRITE, name) + frame(wire.CONTENT, name) + event(number + 1, kind, name)
            number += 2
    run = rogue.perform("spin", frames + event(number, wire.MEMORY, struct.pack("<2Q", 2**64 - 1, 2**63))
                        + status(3000, last=True))
    assert run.run["outcome"] == "completed" and "\x1b" not in run.summary
    for folder in "dropped", "originals":
        assert {path.name: path.read_bytes() for path in (run.folder / folder).iterdir()} == {
            hashlib.sha256(name).hexdigest(): name for name in names}


@pytest.mark.long
def test_an_agent_that_ignores_the_limit_is_ended(rogue):
    process, folder = rogue.start(rogue.script("true"), "--stdin", rogue.file("frames-0", wire.start()), "--env",
                                  "ACT=drip", "--timeout", "1", "--net", "air-gapped")
    process.wait(PATIENCE)
    assert rogue.finish(process, folder).run["reason"] == "the agent would not stop"
