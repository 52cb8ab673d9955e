"""A little internet in namespaces of its own, with a libvirtd that has only its network driver. No route leads out.

    outside 198.51.100.2 --- 198.51.100.1 host 10.25.0.1 --- server 10.25.0.2, and a neighbour at .254
    (and all of 192.0.2.0/24                   10.26.0.1 --- the same neighbour at .254
     and 203.0.113.0/24)

Each has an IPv6 address that ends in the same digits. The outside also has 2001:db8:80::/48 and 2001:db8:bad::/48.
"""
import contextlib
import ctypes
import glob
import subprocess
import sys
from pathlib import Path

from appliance import DETONATOR, PATIENCE, wait_until

INHABITANT = Path(__file__).with_name("inhabitant.py")
DRIVER = "/usr/lib/*/libvirt/connection-driver/libvirt_driver_network.so"
NETWORKS6 = {"198.51.100": "2001:db8:1::", "10.25.0": "fd5c:9a3e:25::", "10.26.0": "fd5c:9a3e:26::"}
PATH = "/usr/sbin:/usr/bin:/sbin:/bin"


def six(address):
    network, _, number = address.rpartition(".")
    return NETWORKS6[network] + number


class Namespace:
    def __init__(self, world, name, *kinds):
        self.world, self.name = world, name
        holder = world.start(["unshare", "--net", *kinds, "sh", "-c", "echo; exec cat"])
        holder.stdout.readline()
        self.pid = holder.pid
        self.prefix = ["nsenter", "--target", str(self.pid), "--net", *kinds]
        self.log = world.folder / f"{name}.log"
        self.do("ip link set lo up; echo 0 >/proc/sys/net/ipv6/conf/default/accept_dad")

    def do(self, script):
        return run_in(self.prefix, script)

    @contextlib.contextmanager
    def entered(self):
        """The calling thread's connections are made in it."""
        with open("/proc/thread-self/ns/net") as before, open(f"/proc/{self.pid}/ns/net") as inside:
            assert ctypes.CDLL(None).setns(inside.fileno(), 0) == 0
            try:
                yield
            finally:
                assert ctypes.CDLL(None).setns(before.fileno(), 0) == 0

    def inhabit(self, *addresses):
        """Starts the listener, and servers on the addresses."""
        inhabitant = self.world.start([*self.prefix, sys.executable, INHABITANT, self.name, self.log, *addresses])
        assert inhabitant.stdout.readline() == b"ready\n"

    def heard(self):
        return set(self.log.read_text().split())


def run_in(prefix, script):
    result = subprocess.run([*prefix, "sh", "-ec", script], capture_output=True, text=True, timeout=PATIENCE,
                            env={"PATH": PATH})
    assert result.returncode == 0, result.stderr
    return result.stdout


class World:
    def __init__(self, folder):
        self.folder, self.processes = folder, []

    def start(self, command):
        self.processes.append(subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE))
        return self.processes[-1]

    def close(self):
        while self.processes:
            (process := self.processes.pop()).kill()
            process.communicate()

    def lab(self, verb, *arguments):
        return self.host.do(f"DETONATOR_HOME={self.folder} {DETONATOR} lab {verb} {' '.join(arguments)}")

    def start_libvirt(self):
        self.host = Namespace(self, "host", "--mount")
        drivers = self.folder / "drivers"
        drivers.mkdir()
        (drivers / "libvirt_driver_network.so").symlink_to(glob.glob(DRIVER)[0])
        (self.folder / "etc-changes").mkdir()
        self.host.do(f"""for folder in /run /var/lib /var/cache /var/log {self.folder}/etc-changes; do
                mount -t tmpfs private $folder
            done
            cd {self.folder}/etc-changes; mkdir upper work
            mount -t overlay -o lowerdir=/etc,upperdir=upper,workdir=work private /etc
            mount -t tmpfs private $(mkdir -p /etc/libvirt; echo /etc/libvirt)
            printf 'auth_unix_ro = "none"\\nauth_unix_rw = "none"\\n' >/etc/libvirt/libvirtd.conf
            mount -t sysfs private /sys""")
        self.start([*self.host.prefix, "unshare", "--mount", "env", f"PATH={PATH}", f"LIBVIRT_DRIVER_DIR={drivers}",
                    "sh", "-ec", "[ ! -e /dev/kvm ] || mount --bind /dev/null /dev/kvm; exec libvirtd 2>&1"])
        wait_until(lambda: self.processes[-1].poll() is not None or self.host.do("ls /run/libvirt/*-sock || true"))

    def join(self, namespace, link, address, bridge=None):
        self.host.do(f"""ip link add {link} type veth peer name {link} netns {namespace.pid}
            ip link set {link} {f"master {bridge}" if bridge else ""} up""")
        namespace.do(f"for each in {address}/24 {six(address)}/64; do ip address add $each dev {link}; done; "
                     f"ip link set {link} up")

    def populate(self):
        self.lab("up")
        self.outside, self.server, self.neighbour = (Namespace(self, n) for n in ("outside", "server", "neighbour"))
        self.join(self.outside, "world", "198.51.100.2")
        self.outside.do("""ip route add local 192.0.2.0/24 dev lo; ip route add local 203.0.113.0/24 dev lo
            ip address add 2001:db8:80::80/48 dev lo; ip address add 2001:db8:bad::80/48 dev lo""")
        self.host.do("""ip address add 198.51.100.1/24 dev world; ip route add default via 198.51.100.2
            ip address add 2001:db8:1::1/64 dev world; ip route add default via 2001:db8:1::2""")
        self.join(self.server, "server", "10.25.0.2", "det-host-only")
        # These links have the names of a run's, so no run takes their addresses.
        self.join(self.neighbour, "det-host254", "10.25.0.254", "det-host-only")
        self.join(self.neighbour, "det-full254", "10.26.0.254", "det-full")
        self.outside.inhabit("198.51.100.2", "203.0.113.80", "192.0.2.80", "2001:db8:1::2", "2001:db8:80::80",
                             "2001:db8:bad::80")
        for namespace, *addresses in (self.server, "10.25.0.2"), (self.neighbour, "10.25.0.254", "10.26.0.254"), (
                self.host, "10.25.0.1", "10.26.0.1", "198.51.100.1"):
            namespace.inhabit(*addresses, *map(six, addresses))
        self.namespaces = [self.host, self.outside, self.server, self.neighbour]
