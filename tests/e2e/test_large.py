"""Samples that are large, and samples that write much."""
import gzip
import hashlib
import os
import re
import shutil
import time
import zipfile
from contextlib import suppress
from pathlib import Path

import pytest

from appliance import SOURCES, roles_of

MIB = 1 << 20


def padded(appliance, source, size):
    path = appliance.file("padded", source.read_bytes())
    os.truncate(path, size)
    return path


def zip_of(path):
    with zipfile.ZipFile(path.with_suffix(".zip"), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.write(path, path.name)
    return path.with_suffix(".zip")


@pytest.mark.any_engine
def test_a_padded_program_in_a_zip_runs_and_is_never_held(appliance):
    program = padded(appliance, appliance.scratch / shutil.copy("/usr/bin/stat", appliance.scratch), 600 * MIB)
    process, folder = appliance.start(zip_of(program), "--", "-c", "%s", "/tmp/padded")
    held = {}
    while process.poll() is None:
        with suppress(OSError, TypeError):
            for name, pid in {**roles_of(process.pid), "detonator": process.pid}.items():
                own = re.search(r"RssAnon:\s+(\d+)", Path(f"/proc/{pid}/status").read_text())
                held[name] = max(held.get(name, 0), int(own[1]) * 1024)
        time.sleep(0.02)
    run = appliance.finish(process, folder)
    assert len(held) > 3 and max(held.values()) < 500 * MIB, held
    assert (run.verdict, run.stdout) == ("clean", f"{600 * MIB}\n")
    assert run.report["static"]["elf"]["libraries"] and run.report["static"]["tlsh"] is None
    assert (run.folder / "input/entry").stat().st_blocks * 512 < MIB


@pytest.mark.any_engine
def test_a_padded_dropper_is_still_judged(appliance):
    script = appliance.file("dropper.sh", (SOURCES / "dropper.sh").read_bytes() + b"\nexit\n")
    os.truncate(script, 140 * MIB)
    run = appliance.detonate(appliance.file("dropper.sh.gz", gzip.compress(script.read_bytes(), 1)))
    assert run.verdict in ("suspicious", "malicious") and run.connections()


def test_a_file_with_holes_arrives_whole(appliance):
    content = b"".join(bytes(size) + os.urandom(size // 3) for size in (200_000, 57_344, 1, 500_000)) + bytes(150_000)
    run = appliance.shell("sha256sum <holes", "--with", appliance.file("holes", content))
    assert run.stdout.split()[0] == hashlib.sha256(content).hexdigest()


@pytest.mark.any_engine
def test_a_sample_over_the_limit_is_refused(appliance):
    result = appliance.call("run", padded(appliance, SOURCES / "dropper.sh", 1024 * MIB + 1))
    assert result.returncode == 2 and "a run's files may have 1024 MiB in all" in result.stderr


WRITER = """for n in $(seq {}); do echo "block $n"; head -c 16M /dev/zero; done >/tmp/big
head -1 /tmp/big; stat -c %s /tmp/big; echo '* * * * * root true' >/etc/cron.d/after"""


@pytest.mark.long_on_kvm
@pytest.mark.parametrize("blocks", [30, pytest.param(128, marks=pytest.mark.long)], ids=["480 MiB", "2 GiB"])
def test_a_sample_writes_more_than_its_ram_and_is_judged(appliance, blocks):
    before = set(appliance.home.iterdir())
    run = appliance.shell(WRITER.format(blocks), "--timeout", "1800", "--guest-time", "1800")
    first, size = run.stdout.splitlines()
    assert (first, int(size) // (16 * MIB)) == ("block 1", blocks)
    assert run.run["outcome"] == "completed" and not run.run["cut_short"] and run.report["persistence"]
    assert not any(path.name.startswith(".") for path in set(appliance.home.iterdir()) - before)
    after = appliance.shell("ls /tmp/big; tail -c +4097 /dev/vdb | head -c 8M | tr -d '\\0' | wc -c")
    assert after.stdout == "0\n"


@pytest.mark.long_on_kvm
def test_a_host_with_no_room_for_the_scratch_disk_says_so(appliance, small_disk):
    for name in "images", "snapshots", "cache":
        (small_disk.outside / name).symlink_to(appliance.home / name)
    appliance.environment |= {"DETONATOR_HOME": str(small_disk.inside), "DETONATOR_MEMORY_CAP": "512M"}
    appliance.prefix = small_disk.prefix
    run = appliance.shell("echo >/root/before; yes $(seq 999) | head -c 480M >/tmp/big")
    assert (run.verdict, run.run["outcome"], run.run["reason"]) == (
        "inconclusive", "guest_down", "the state folder had no room for the guest's scratch disk")
    assert "/root/before" in run.changes()
