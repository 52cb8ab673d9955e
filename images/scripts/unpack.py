"""Does the part of `dpkg --unpack` that needs neither root nor a package's own scripts, at this computer's speed.

    unpack.py TREE TASKS [--installed NAME...] [--diverted PATH...] [--essential DEB...] [--others DEB...]

TREE gets the packages' files and their entries in dpkg's info folder. TASKS gets what configure.sh then does in the
emulated computer, which includes unpacking the packages that interfere with others:

    status       the stanzas to add to dpkg's database
    essential    the names of the packages to configure first
    preinst      "RANK NAME ARCHITECTURE SCRIPT" for each script to run, where RANK is "essential" or "other"
    modes        "OWNER:GROUP MODE PATH" for each file that is not plainly root's
    interests    "TRIGGER PACKAGE" for each trigger that a package is interested in
    debs/        the packages that are left to dpkg, uncompressed
"""
import argparse
import hashlib
import io
import os
import re
import shutil
import subprocess
import sys
import tarfile
import tempfile
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, field
from email.parser import HeaderParser
from pathlib import Path
from typing import IO

MERGED = ["bin", "sbin", "lib", "lib32", "lib64"]
# The links to folders through which Debian lets a package install.
ALIASES = {f"/{name}": f"/usr/{name}" for name in MERGED} | {"/var/run": "/run", "/var/lock": "/run/lock"}
EXCLUDED = ("/usr/share/doc/", "/usr/share/man/", "/usr/share/locale/")
INFO = "var/lib/dpkg/info"
KERNEL = "/boot/vmlinuz-"


@dataclass
class Order:
    tree: Path
    tasks: Path
    installed: set[str]  # in the base
    coming: set[str]
    diverted: set[str]
    essential: set[Path]


@dataclass
class Tasks:
    """Each field is the lines of the file of that name."""
    status: list[str] = field(default_factory=list)
    essential: list[str] = field(default_factory=list)
    preinst: list[str] = field(default_factory=list)
    modes: list[str] = field(default_factory=list)
    interests: list[str] = field(default_factory=list)


class Package:
    def __init__(self, deb: Path) -> None:
        self.control_tar = subprocess.check_output(["dpkg-deb", "--ctrl-tarfile", deb])
        with tarfile.open(fileobj=io.BytesIO(self.control_tar)) as tar:
            self.parts = {Path(member.name).name: (content.read(), member.mode)
                          for member in tar if (content := tar.extractfile(member))}
        self.fields = HeaderParser().parsestr(self.text("control"))
        self.name, self.architecture = str(self.fields["Package"]), str(self.fields["Architecture"])
        self.full_name = f"{self.name}:{self.architecture}"
        self.info_name = self.full_name if self.fields["Multi-Arch"] == "same" else self.name

    def text(self, part: str) -> str:
        return os.fsdecode(self.parts[part][0]) if part in self.parts else ""

    def interferes(self, order: Order, paths: list[str]) -> bool:
        """Whether it upgrades a package, takes over files, or has to do with a diversion."""
        rivals = [rival.split() for rival in
                  f"{self.fields['Replaces'] or ''},{self.fields['Conflicts'] or ''}".split(",") if rival.strip()]
        upgraded = order.installed & order.coming
        present = (order.installed | order.coming) - {self.name}
        return (deb_name(self.name, self.architecture) in order.installed or "dpkg-divert" in self.text("preinst")
                or not order.diverted.isdisjoint(paths)
                or any(name in (upgraded if version else present) for name, *version in rivals))


def deb_name(name: str, architecture: str) -> str:
    """As the manifest names a package."""
    return name if architecture in ("amd64", "all") else f"{name}:{architecture}"


def listed_path(name: str) -> str:
    return os.path.normpath("/" + name.removeprefix("./").lstrip("/"))


def real_path(path: str) -> str:
    for alias, target in ALIASES.items():
        if path.startswith(alias + "/"):
            return target + path.removeprefix(alias)
    return path


def make_folder(tree: Path, path: str, known: set[str]) -> None:
    """A link is never followed, since it may lead to this computer's own files."""
    if path == "/" or path in known:
        return
    make_folder(tree, os.path.dirname(path), known)
    if os.path.islink(f"{tree}{path}"):
        sys.exit(f"a package has files below {path}, which is a link")
    os.makedirs(f"{tree}{path}", exist_ok=True)
    known.add(path)


def write_member(tar: tarfile.TarFile, member: tarfile.TarInfo, tree: Path, path: str, mode: int) -> None:
    """Two architectures of one package may write the same file at once."""
    place = f"{tree}{path}"
    partial = f"{os.path.dirname(place)}/.unpacking-{os.getpid()}"
    if member.issym():
        os.symlink(member.linkname, partial)
    elif member.islnk():
        os.link(f"{tree}{real_path(listed_path(member.linkname))}", partial, follow_symlinks=False)
    elif content := tar.extractfile(member):
        with open(partial, "xb") as file:
            shutil.copyfileobj(content, file, 1 << 20)
            os.fchmod(file.fileno(), mode)
    else:
        sys.exit(f"a package has the special file {path}")
    os.utime(partial, (member.mtime, member.mtime), follow_symlinks=False)
    os.rename(partial, place)


def extract(tar: tarfile.TarFile, tree: Path, tasks: Tasks) -> None:
    known: set[str] = set()
    for member in tar:
        path = real_path(listed_path(member.name))
        if path == "/" or path in ALIASES or path.startswith(EXCLUDED):
            continue
        make_folder(tree, path if member.isdir() else os.path.dirname(path), known)
        mode = 0o755 if member.isdir() else member.mode & 0o755 | 0o400
        if not member.isdir():
            write_member(tar, member, tree, path, mode)
        if not member.issym() and (member.uid, member.gid, member.mode) != (0, 0, mode):
            tasks.modes.append(f"{member.uid}:{member.gid} {member.mode:o} {path}")


def register(package: Package, tar: tarfile.TarFile, order: Order, tasks: Tasks) -> None:
    """A configuration file is put straight in its place, so dpkg finds nothing left to do for it."""
    members = {listed_path(member.name): member for member in tar}
    info = order.tree / INFO
    (info / f"{package.info_name}.list").write_bytes(
        b"".join(os.fsencode(path if path != "/" else "/.") + b"\n" for path in members))
    for part, (content, mode) in package.parts.items():
        if part != "control":
            (info / f"{package.info_name}.{part}").write_bytes(content)
            (info / f"{package.info_name}.{part}").chmod(mode & 0o755)
    conffiles = [f" {path} {hashlib.md5(file.read(), usedforsecurity=False).hexdigest()}"
                 for path in package.text("conffiles").splitlines()
                 if path in members and members[path].isfile() and (file := tar.extractfile(members[path]))]
    tasks.status += [package.text("control").rstrip("\n"), "Status: install ok unpacked",
                     *(["Conffiles:", *conffiles] if conffiles else []), ""]
    for manner, trigger in re.findall(r"^\s*interest(\S*)\s+(\S+)", package.text("triggers"), re.MULTILINE):
        tasks.interests.append(f"{trigger} {package.full_name}{'/noawait' if manner == '-noawait' else ''}")


def leave_to_dpkg(package: Package, data: IO[bytes], destination: Path) -> None:
    """Decompressing is slow under emulation."""
    folder = Path(data.name).parent
    (folder / "debian-binary").write_text("2.0\n")
    (folder / "control.tar").write_bytes(package.control_tar)
    subprocess.run(["ar", "rcS", destination, folder / "debian-binary", folder / "control.tar", data.name], check=True)


def unpack(deb: Path, order: Order) -> Tasks:
    package, tasks, is_essential = Package(deb), Tasks(), deb in order.essential
    with tempfile.TemporaryDirectory(dir=order.tree.parent) as folder, open(f"{folder}/data.tar", "w+b") as data:
        subprocess.run(["dpkg-deb", "--fsys-tarfile", deb], stdout=data, check=True)
        data.seek(0)
        with tarfile.open(fileobj=data, mode="r:") as tar:
            paths = [listed_path(name) for name in tar.getnames()]
            if not is_essential and package.interferes(order, paths):
                leave_to_dpkg(package, data, order.tasks / "debs" / deb.name)
                return tasks
            extract(tar, order.tree, tasks)
            register(package, tar, order, tasks)
    for release in [path.removeprefix(KERNEL) for path in paths if path.startswith(KERNEL) and order.essential]:
        subprocess.run(["depmod", "-C", "/dev/null", "-b", order.tree, release], check=True)
    if is_essential:
        tasks.essential.append(package.name)
    if "preinst" in package.parts:
        tasks.preinst.append(f"{'essential' if is_essential else 'other'} {package.name} {package.architecture} "
                             f"/{INFO}/{package.info_name}.preinst")
    return tasks


def start_root(tree: Path) -> None:
    for name in MERGED:
        (tree / "usr" / name).mkdir(parents=True)
        (tree / name).symlink_to(f"usr/{name}")
    (tree / INFO / "format").write_text("1\n")
    (tree / "etc/dpkg/dpkg.cfg.d").mkdir(parents=True)
    (tree / "etc/dpkg/dpkg.cfg.d/excludes").write_text("".join(f"path-exclude={path}*\n" for path in EXCLUDED))


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("tree", type=Path)
    parser.add_argument("tasks", type=Path)
    for option, kind in ("--installed", str), ("--diverted", str), ("--essential", Path), ("--others", Path):
        parser.add_argument(option, nargs="*", type=kind, default=[])
    given = parser.parse_args()
    debs: list[Path] = given.essential + given.others
    debs.sort(key=lambda deb: -deb.stat().st_size)
    coming = {deb_name(deb.name.split("_")[0], deb.stem.split("_")[-1]) for deb in debs}
    order = Order(given.tree, given.tasks, set(given.installed), coming, set(given.diverted), set(given.essential))
    (order.tree / INFO).mkdir(parents=True)
    (order.tasks / "debs").mkdir(parents=True)
    if order.essential:
        start_root(order.tree)
    with ProcessPoolExecutor() as pool:
        done = dict(zip(debs, pool.map(unpack, debs, [order] * len(debs))))
    for name in vars(Tasks()):
        lines = [line for deb in sorted(debs) for line in getattr(done[deb], name)]
        (order.tasks / name).write_bytes(b"".join(os.fsencode(line) + b"\n" for line in lines))


if __name__ == "__main__":
    main()
