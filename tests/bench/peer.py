"""The same guest on plain QEMU, with no jail and nothing recorded, for the benchmarks to compare against."""
import contextlib
import json
import re
import shutil
import socket
import struct
import subprocess
import tempfile
import time
from pathlib import Path

import wire
from appliance import ROOT

HERE = Path(__file__).resolve().parent
SYNC, ARGUMENT, START = 1, 4, 6
MACHINE_MAGIC = 0x656e6968
COMMAND_LINE = "".join(re.findall(r'"(.*)"', (ROOT / "vmm/machine.h").read_text().split("MACHINE_COMMAND_LINE")[1]))
MODERN = "disable-legacy=on,ioeventfd=off"
SHARED_MEMORY = {"capabilities": [{"capability": "x-ignore-shared", "state": True}]}


class Machine:
    def __init__(self, command):
        (self.channel, theirs), (self.monitor, its) = socket.socketpair(), socket.socketpair()
        self.process = subprocess.Popen(
            [*command, "-chardev", f"socket,id=channel,fd={theirs.fileno()}", "-device",
             "virtserialport,nr=1,chardev=channel", "-chardev", f"socket,id=qmp,fd={its.fileno()}", "-mon",
             "chardev=qmp,mode=control", "-serial", "null"], pass_fds=[theirs.fileno(), its.fileno()])
        theirs.close()
        its.close()
        self.frames, self.replies = self.channel.makefile("rb"), self.monitor.makefile()

    def execute(self, command, **arguments):
        self.monitor.sendall(json.dumps({"execute": command, "arguments": arguments}).encode())
        while "return" not in (reply := json.loads(self.replies.readline())):
            assert "error" not in reply, reply
        return reply["return"]

    def take_frame(self):
        _, kind, length = struct.unpack("<HHI", self.frames.read(8))
        return kind, self.frames.read(length)

    def greet(self):
        self.channel.sendall(wire.frame(SYNC, struct.pack("<q64x2q2B14x", time.time_ns(), 2**50, 0, False, True)))
        while self.take_frame()[0] != wire.HELLO:
            pass

    def run_script(self, text):
        self.greet()
        self.channel.sendall(b"".join(wire.frame(ARGUMENT, word) for word in (b"/bin/sh", b"-c", text))
                             + wire.frame(START, b"root"))
        while not ((frame := self.take_frame())[0] == wire.STATUS and frame[1][-11]):
            pass

    def close(self):
        self.process.kill()
        self.process.wait()


class Peer:
    """`accelerator` is kvm only where detonator has found that safe. The snapshot is kept in `folder`."""

    def __init__(self, image, accelerator, folder):
        self.image, self.accelerator = image, accelerator
        self.folder = folder / f"peer-{accelerator}-{json.loads((image / 'manifest.json').read_text())['digest'][:12]}"
        self.scratch = folder / "peer-scratch"
        with open(self.scratch, "wb") as disk:
            disk.write(struct.pack("<2Iq4I992s2I3054x10s", MACHINE_MAGIC, 1, time.time_ns(), 0, 1, 120, 0, b"peer",
                                   1, 255, b"SWAPSPACE2"))
            disk.truncate(2**20)

    def command(self, memory):
        return ["qemu-system-x86_64", "-nodefaults", "-no-user-config", "-display", "none", "-no-reboot",
                "-accel", self.accelerator, "-cpu", "host" if self.accelerator == "kvm" else "max,-smap,-la57,-svm",
                "-machine", "pc,memory-backend=ram,vmport=off,i8042=off,smm=off,usb=off",
                "-object", f"memory-backend-{memory},id=ram,size=512M",
                "-netdev", "user,id=net,restrict=on,ipv6=off",
                "-device", f"virtio-net-pci,netdev=net,romfile=,{MODERN}",
                "-blockdev", f"file,node-name=disk,filename={self.image}/root,read-only=on,locking=off",
                "-device", f"virtio-blk-pci,drive=disk,{MODERN}", "-device", f"virtio-rng-pci,{MODERN}",
                "-blockdev", f"file,node-name=scratch,filename={self.scratch},locking=off",
                "-device", f"virtio-blk-pci,drive=scratch,{MODERN}",
                "-device", f"virtio-serial-pci,max_ports=2,{MODERN}"]

    def booting(self, initramfs):
        return ["-kernel", self.image / "kernel", "-initrd", initramfs, "-append", COMMAND_LINE]

    def boot(self, memory="ram"):
        """Returns a machine that is ready for a sample."""
        machine = Machine(self.command(memory) + self.booting(self.image / "initramfs"))
        machine.take_frame()
        machine.run_script((self.image / "ready").read_bytes())
        return machine

    def cold_boot(self):
        start = time.perf_counter()
        with contextlib.closing(self.boot()):
            return time.perf_counter() - start

    def prepare(self):
        if (self.folder / "state").exists():
            return
        self.folder.mkdir(exist_ok=True)
        with tempfile.TemporaryDirectory(dir="/dev/shm") as scratch, contextlib.closing(
                self.boot(f"file,mem-path={scratch}/memory,share=on")) as machine:
            machine.execute("qmp_capabilities")
            machine.execute("migrate-set-capabilities", **SHARED_MEMORY)
            machine.execute("migrate", uri=f"exec:cat >{scratch}/state")
            while machine.execute("query-migrate")["status"] != "completed":
                time.sleep(0.1)
            for name in "memory", "state":
                subprocess.run(["cp", "--sparse=always", f"{scratch}/{name}", self.folder], check=True)

    def first_reply(self):
        """The guest was saved running, so it needs no command but the one that asks for its memory to be left out."""
        self.prepare()
        with open(self.folder / "state", "rb") as state:
            start = time.perf_counter()
            with contextlib.closing(Machine([
                    "sh", "-c", f'exec "$@" <{state.name}', "sh",
                    *self.command(f"file,mem-path={self.folder}/memory,share=off"), "-option-rom", "pvh.bin",
                    "-global", "migration.announce-rounds=0", "-incoming", "defer"])) as machine:
                machine.execute("qmp_capabilities")
                machine.execute("migrate-set-capabilities", **SHARED_MEMORY)
                machine.execute("migrate-incoming", uri="fd:0")
                machine.greet()
                return time.perf_counter() - start

    def without_hooks(self, workload):
        """Boots the kernel and the root with no agent, and returns what the workload prints, plain and under strace."""
        with tempfile.TemporaryDirectory() as scratch:
            tree = Path(scratch, "tree")
            libraries = re.findall(r"/\S*lib(?:unwind|lzma|selinux|dw|elf)\S*",
                                   subprocess.check_output(["ldd", "/usr/bin/strace"], text=True))
            (tree / "tools").mkdir(parents=True)
            for path in "/bin/busybox", "/usr/bin/strace", workload, *libraries:
                shutil.copy(path, tree / "tools")
            shutil.copy(HERE / "bare-init.sh", tree / "init")
            Path(scratch, "initramfs").write_bytes((self.image / "modules").read_bytes() + subprocess.check_output(
                "find . | cpio -o -H newc --quiet", shell=True, cwd=tree))
            counting = ["-icount", "shift=1,sleep=on"] * (self.accelerator == "tcg")
            return subprocess.run([*self.command("ram"), *self.booting(f"{scratch}/initramfs"), *counting, "-serial",
                                   "stdio"], stdin=subprocess.DEVNULL, capture_output=True, text=True).stdout
