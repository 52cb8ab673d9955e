"""npm packages and VS Code extensions."""
import json
import os
import re
import tarfile
from typing import Any

from job import HERE, Job, write

NODE = "/usr/bin/node"
IMAGE_MODULES = "/usr/share/nodejs"
NAME = re.compile(r"(?:@\w[\w.~-]*/)?\w[\w.~-]*")
FLAGS = "--force --foreground-scripts --no-audit --no-fund --no-update-notifier --no-package-lock --loglevel=error"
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


def fitness(version: str, wanted: str) -> tuple[bool, bool, list[int]]:
    """Ranks a version for a range: the very one, then one of the same series, then the newest."""
    numbers = [int(number) for number in re.findall(r"\d+", version)[:3]]
    series = re.match(r"(?:0\.)?\d+", version)
    return version == wanted, bool(series and series[0] in re.findall(r"(?<![\d.<])(?:0\.)?\d+", wanted)), numbers


def make_local(job: Job, name: str) -> tuple[str, str]:
    """Makes a package of links to the image's module, or an empty one. Returns its folder and version."""
    folder, source = f"{job.project}/vendor/{name}", f"{IMAGE_MODULES}/{name}"
    manifest = read_manifest(f"{source}/package.json") if os.path.isdir(source) else {"version": "1.0.0"}
    kept = {key: manifest[key] for key in ("version", "main", "type", "exports") if key in manifest}
    if not os.path.isdir(folder):
        write(f"{folder}/package.json", json.dumps(kept | {"name": name}))
        for entry in set(os.listdir(source)) - {"package.json"} if os.path.isdir(source) else []:
            os.symlink(f"{source}/{entry}", f"{folder}/{entry}")
    return folder, str(kept.get("version", ""))


def find_unsupplied(job: Job, name: str, wanted: str) -> str:
    """Returns what npm is to take for it. A URL stays, so that the request for it is seen."""
    if job.network == "full" or (job.network == "simulated" and wanted.startswith(("http://", "https://"))):
        job.note_dependency(name, wanted, "registry" if job.network == "full" else "stand-in")
        return wanted
    is_in_image = os.path.isfile(f"{IMAGE_MODULES}/{name}/package.json") and "/" not in wanted
    if job.network == "simulated" and not is_in_image:
        job.note_dependency(name, wanted, "stand-in")
        return "latest"
    folder, version = make_local(job, name)
    job.note_dependency(name, version if is_in_image else wanted, "image" if is_in_image else "stand-in")
    return f"file:{folder}"


def resolve(job: Job, manifest: Manifest) -> dict[str, str]:
    """Returns npm's `overrides` for all that the package needs."""
    supplied = [(path, packed_manifest(path)) for path in (job.supplied(".tgz", ".tar.gz") if wants(manifest) else [])]
    overrides: dict[str, str] = {}
    needed = wants(manifest)
    for name, wanted in needed:
        offers = [(fitness(str(other.get("version")), wanted), index) for index, (_, other) in enumerate(supplied)
                  if other.get("name") == name]
        key = f"{name}@{wanted}" if len(offers) > 1 else name
        if key in overrides or name == manifest.get("name"):
            continue
        if offers:
            path, chosen = supplied[max(offers)[1]]
            overrides[key] = f"file:{path}"
            job.note_dependency(name, str(chosen.get("version")), "supplied")
            needed += wants(chosen)
        else:
            overrides[key] = find_unsupplied(job, name, wanted)
    return overrides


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
    write(f"{job.project}/package.json", json.dumps({
        "name": "storefront", "version": "4.2.0", "private": True, "overrides": resolve(job, manifest),
        "dependencies": {name: "file:" + job.link_sample("package.tgz")}}, indent=2))
    words = [NODE, "/usr/bin/npm", "install", *FLAGS.split()]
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
    programs = section(manifest, "bin") or ({name: manifest["bin"]} if manifest.get("bin") else {})
    links = {str(file): f"{job.project}/node_modules/.bin/{os.path.basename(link)}" for link, file in programs.items()}
    job.run_programs([[link] for link in links.values() if os.path.exists(link)])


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
