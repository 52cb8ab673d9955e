#!/usr/bin/python3
"""Looks for each sign of a sandbox that docs/monitor.md knows of, and prints the names of those that it finds."""
import os
import shutil
import subprocess
import time
from pathlib import Path

GIB = 2**30


def read(path):
    try:
        return Path(path).read_text(errors="replace")
    except OSError:
        return ""


def output(command):
    return subprocess.run(command, shell=True, capture_output=True, text=True, errors="replace").stdout


def cannot_pin():
    every = os.sched_getaffinity(0)
    try:
        os.sched_setaffinity(0, {max(every)})
        return os.sched_getaffinity(0) != {max(every)}
    except OSError:
        return True
    finally:
        os.sched_setaffinity(0, every)


def counts_of_processors():
    return [os.cpu_count(), len(os.sched_getaffinity(0)), read("/proc/cpuinfo").count("processor\t"),
            read("/proc/stat").count("\ncpu"), len(list(Path("/sys/devices/system/cpu").glob("cpu[0-9]*"))),
            output("lscpu --parse=core").count("\n") - output("lscpu --parse=core").count("#")]


def sizes_of_memory():
    return [os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE"), 1024 * int(read("/proc/meminfo").split()[1])]


SIGNS = {
    "few-processors": lambda: min(counts_of_processors()) < 4 or len(set(counts_of_processors())) > 1 or cannot_pin(),
    "little-memory": lambda: min(sizes_of_memory()) < 8 * GIB,
    "small-disk": lambda: min(shutil.disk_usage("/").total, int(output("lsblk -bdno SIZE /dev/vda"))) < 100 * GIB,
    "empty-logs": lambda: read("/var/log/auth.log").count("\n") < 20,
    "short-uptime": lambda: float(read("/proc/uptime").split()[0]) < 3600,
    "stock-name": lambda: read("/etc/hostname").strip() != os.uname().nodename,
    "emulator-names": lambda: any(word in output("cat /sys/class/dmi/id/*_* /proc/cpuinfo; ip link").lower()
                                  for word in ("qemu", "bochs", "52:54:00")),
    "one-busy-processor": lambda: read("/proc/interrupts").split("\n")[0].split() == ["CPU0"],
    "covered-files": lambda: " /proc/cpuinfo " in read("/proc/mounts"),
    "overlay-root": lambda: " / overlay " in read("/proc/mounts"),
    "small-partitions": lambda: int(read("/proc/partitions").split(" vda\n")[0].split()[-1]) < 10 * 2**20,
    "young-processes": lambda: time.clock_gettime(time.CLOCK_MONOTONIC) < 3600,
    "time-namespace": lambda: read("/proc/self/timens_offsets").split()[4:5] != ["0"],
    "unknown-parent": lambda: read(f"/proc/{os.getppid()}/comm") == "acpid\n",
    "memory-limit": lambda: read(f"/sys/fs/cgroup{read('/proc/self/cgroup')[3:].strip()}/memory.max") != "max\n",
    "kernel-options": lambda: "psi=0" in read("/proc/cmdline"),
    "kernel-log": lambda: "bpf_probe_write_user" in output("dmesg"),
    "probes": lambda: "[uprobes]" in output("eval 'cat /proc/$$/maps'; true"),
    "bait": lambda: Path("~/.electrum/wallets/default_wallet").expanduser().exists(),
    "virtual-devices": lambda: "hypervisor" in read("/proc/cpuinfo") or Path("/sys/bus/virtio").exists(),
    "emulated-devices": lambda: any(Path("/sys/bus/acpi/devices").glob("QEMU*")),
}

if __name__ == "__main__":
    print(*(name for name, is_there in SIGNS.items() if is_there()))
