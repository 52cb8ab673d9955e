"""npm packages and VS Code extensions."""
import json
import os
import re
import tarfile
from typing import Any

from job import HERE, Job, write

NODE = "/usr/bin/node"
IMAGE_MODULES = "/usr/share/nodejs"
REGISTRY = "https://registry.npmjs.org"
MOST_ENTRIES = 2000
NAME = re.compile(r"(?:@\w[\w.~-]*/)?\w[\w.~-]*")
FLAGS = "--force --foreground-scripts --no-audit --no-fund --no-update-notifier --no-save --loglevel=error"
Manifest = dict[str, Any]


def section(manifest: Manifest, key: str) -> Manifest:
    value = manifest.get(key)
    return value if isinstance(value, dict) else {}


def read_manifest(path: str) -> Manifest:
    with open(path, "rb") as file:
        return dict(json.load(file))


def packed_manifest(path: str) -> Manifest:
    """It is empty if the file is no package."""
    try:
        with tarfile.open(path) as archive:
            for member in archive:
                if re.fullmatch(r"(?:\./)?[^/]+/package\.json", member.name) and (file := archive.extractfile(member)):
                    return dict(json.load(file))
    except (tarfile.TarError, OSError, EOFError, TypeError, ValueError):
        pass
    return {}


def wants(manifest: Manifest) -> list[tuple[str, str]]:
    """The names and ranges that npm will fetch for it."""
    bundled = manifest.get("bundleDependencies") or manifest.get("bundledDependencies") or []
    peers = {name: wanted for name, wanted in section(manifest, "peerDependencies").items()
             if not section(section(manifest, "peerDependenciesMeta"), name).get("optional")}
    every = peers | section(manifest, "dependencies") | section(manifest, "optionalDependencies")
    return [(name, str(wanted)) for name, wanted in every.items()
            if NAME.fullmatch(name) and bundled is not True and name not in bundled]


def programs(manifest: Manifest) -> dict[str, str]:
    """The file of each, by its command's name."""
    given = manifest.get("bin")
    every = {str(manifest.get("name")): given} if isinstance(given, str) else section(manifest, "bin")
    return {os.path.basename(name): file for name, file in every.items() if isinstance(file, str)}


def fitness(version: str, wanted: str) -> tuple[bool, bool, list[int]]:
    """Ranks a version for a range: the very one, then one of the same series, then the newest."""
    numbers = [int(number) for number in re.findall(r"\d+", version)[:3]]
    series = re.match(r"(?:0\.)?\d+", version)
    return version == wanted, bool(series and series[0] in re.findall(r"(?<![\d.<])(?:0\.)?\d+", wanted)), numbers


def make_local(job: Job, name: str) -> str:
    """Makes a package of links to the image's module, or an empty one. Returns its version."""
    folder, source = f"{job.project}/vendor/{name}", f"{IMAGE_MODULES}/{name}"
    manifest = read_manifest(f"{source}/package.json") if os.path.isdir(source) else {"version": "1.0.0"}
    kept = {key: manifest[key] for key in ("version", "main", "type", "exports") if key in manifest}
    if not os.path.isdir(folder):
        write(f"{folder}/package.json", json.dumps(kept | {"name": name}))
        for entry in set(os.listdir(source)) - {"package.json"} if os.path.isdir(source) else []:
            os.symlink(f"{source}/{entry}", f"{folder}/{entry}")
    return str(kept.get("version", ""))


class Lock:
    """The entries of a package-lock.json. With one, npm takes what it says, whatever range a package asks for."""

    def __init__(self, job: Job, sample: Manifest) -> None:
        self.job = job
        self.supplied = [(path, packed_manifest(path)) for path in job.supplied(".tgz", ".tar.gz") if wants(sample)]
        self.entries: dict[str, Manifest] = {}

    def choose(self, name: str, wanted: str) -> tuple[Manifest, Manifest]:
        """Returns the entry for it, which is empty if npm is to decide, and its manifest."""
        offers = [(fitness(str(manifest.get("version")), wanted), -index)
                  for index, (_, manifest) in enumerate(self.supplied) if manifest.get("name") == name]
        if offers:
            path, manifest = self.supplied[-max(offers)[1]]
            self.job.note_dependency(name, str(manifest.get("version")), "supplied")
            return packed_entry(path, manifest), manifest
        if self.job.network == "full":
            self.job.note_dependency(name, wanted, "registry")
            return {}, {}
        is_in_image = os.path.isfile(f"{IMAGE_MODULES}/{name}/package.json") and "/" not in wanted
        if self.job.network == "simulated" and not is_in_image:
            self.job.note_dependency(name, wanted, "stand-in")
            is_url = wanted.startswith(("http://", "https://"))
            return {"version": "1.0.0", "resolved": wanted if is_url else f"{REGISTRY}/{name}/-/package-1.0.0.tgz"}, {}
        version = make_local(self.job, name)
        self.job.note_dependency(name, version if is_in_image else wanted, "image" if is_in_image else "stand-in")
        self.entries[f"vendor/{name}"] = {"name": name, "version": version}
        return {"resolved": f"vendor/{name}", "link": True}, {}

    def nearest(self, place: str, name: str) -> Manifest | None:
        """What Node would find under that name from there."""
        while place and f"{place}/node_modules/{name}" not in self.entries:
            place = place.rpartition("/node_modules/")[0]
        return self.entries.get(f"{place}/node_modules/{name}".lstrip("/"))

    def add(self, place: str, entry: Manifest, manifest: Manifest) -> None:
        """Adds a package, and all that it needs. A second version of one goes below the package that wants it."""
        self.entries[place] = entry
        waiting = [(place, manifest)]
        for place, manifest in waiting:
            ranges = self.entries[place]["dependencies"] = {}
            for name, wanted in wants(manifest) if len(self.entries) < MOST_ENTRIES else []:
                entry, chosen = self.choose(name, wanted)
                ranges[name] = "*" if entry else wanted
                found = self.nearest(place, name)
                if entry and (not found or found["resolved"] != entry["resolved"]):
                    below = f"{place}/node_modules/{name}" if found else f"node_modules/{name}"
                    self.entries[below] = entry
                    waiting += [(below, chosen)] if chosen else []


def packed_entry(path: str, manifest: Manifest) -> Manifest:
    return {"version": str(manifest.get("version", "1.0.0")), "resolved": f"file:{path}", "hasInstallScript": True,
            "bin": programs(manifest)}


def write_project(job: Job, name: str, manifest: Manifest) -> None:
    path, lock = job.link_sample("package.tgz"), Lock(job, manifest)
    project = {"name": "storefront", "version": "4.2.0", "dependencies": {name: f"file:{path}"}}
    lock.add(f"node_modules/{name}", packed_entry(path, manifest), manifest)
    write(f"{job.project}/package.json", json.dumps(project, indent=2))
    write(f"{job.project}/package-lock.json",
          json.dumps({"lockfileVersion": 3, "packages": {"": project} | lock.entries}))


def note_other_system(job: Job, manifest: Manifest) -> None:
    systems = manifest.get("os")
    if isinstance(systems, list) and ("!linux" in systems or ({"win32", "darwin"} & set(map(str, systems))
                                                              and "linux" not in systems)):
        job.note_gap("It says that it is not for Linux.", "Run its programs with --entry.")


def drive(job: Job) -> None:
    manifest = packed_manifest(job.sample)
    name = str(manifest.get("name")) if NAME.fullmatch(str(manifest.get("name", ""))) else "package"
    job.identify(manifest.get("name", ""), manifest.get("version", ""))
    job.enter(job.project)
    job.claim(job.project, os.path.expanduser("~/.npm"))
    job.installed = f"{job.project}/node_modules/{name}"
    note_other_system(job, manifest)
    write_project(job, name, manifest)
    words = [NODE, "--no-opt", "/usr/bin/npm", "install", *FLAGS.split()]  # a fifth quicker under emulation
    # npm removes a package whose script fails, but its other code is still worth running.
    if not job.install("npm install", words) and not job.install("npm install, with no scripts",
                                                                 words + ["--ignore-scripts"]):
        return
    os.environ["PATH"] = f"{job.project}/node_modules/.bin:{os.environ['PATH']}"
    if job.run_command():
        return
    if not os.path.exists("index.js"):
        os.link(f"{HERE}/load.js", "index.js")
    job.step("import", "sample", f"require {name}", [NODE, "index.js", name])
    links = {file: f"{job.project}/node_modules/.bin/{command}" for command, file in programs(manifest).items()}
    job.run_programs([[link] for file, link in links.items() if os.path.isfile(f"{job.installed}/{file}")])


def drive_extension(job: Job) -> None:
    folder = f"{job.project}/vendor/vscode"
    job.enter(job.project)
    job.claim(folder)
    os.makedirs(folder, exist_ok=True)
    if not job.install("unpack the extension", ["/usr/bin/unzip", "-qo", job.sample, "-d", folder], "tool"):
        return
    job.installed = f"{folder}/extension"
    manifest = read_manifest(f"{job.installed}/package.json")
    job.identify(f"{manifest.get('publisher', '')}.{manifest.get('name', '')}", manifest.get("version", ""))
    for key in "extensionDependencies", "extensionPack":
        for name in manifest.get(key) or []:
            job.note_dependency(str(name), "", "stand-in")
    if not job.run_command() and (main := manifest.get("main") or manifest.get("browser")):
        job.step("import", "sample", "activate it, and call its commands",
                 [NODE, f"{HERE}/activate.js", job.installed, str(main)])
