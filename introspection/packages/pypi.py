"""Python's wheels and source distributions."""
import csv
import glob
import os
import re
import sys
import zipfile

from job import HERE, Job, write

PYTHON = "/usr/bin/python3"
IMAGE_MODULES = "/usr/lib/python3/dist-packages"
PIP = "-m pip install --quiet --no-deps --no-compile --no-cache-dir --no-build-isolation --ignore-requires-python " \
      "--use-pep517 --disable-pip-version-check --root-user-action=ignore --no-warn-script-location"

sys.path.append(IMAGE_MODULES)
from packaging.requirements import InvalidRequirement, Requirement  # noqa: E402


def plain(name: str) -> str:
    return re.sub(r"[-_.]+", "_", name).lower()


def fields(metadata: str, key: str) -> list[str]:
    return re.findall(rf"(?mi)^{key}: *(.*?)\r?$", re.split(r"\r?\n\r?\n", metadata)[0])


def read(path: str) -> str:
    with open(path, encoding="utf-8", errors="replace") as file:
        return file.read()


def packed_metadata(path: str) -> tuple[str, str]:
    """The name and version of a wheel as its files spell them, and its METADATA."""
    with zipfile.ZipFile(path) as archive:
        name = next(name for name in archive.namelist() if re.fullmatch(r"[^/]+\.dist-info/METADATA", name))
        return name.removesuffix(".dist-info/METADATA"), archive.read(name).decode(errors="replace")


def wants(metadata: str) -> list[Requirement]:
    found = []
    for line in fields(metadata, "Requires-Dist"):
        try:
            found.append(Requirement(line))
        except InvalidRequirement:
            continue
    return [wanted for wanted in found if not wanted.marker or wanted.marker.evaluate({"extra": ""})]


def resolve(job: Job, metadata: str) -> tuple[list[str], list[str]]:
    """Returns the supplied files that it needs, and what must come from the index."""
    in_image = {plain(name): version for entry in os.listdir(IMAGE_MODULES)
                for name, version in re.findall(r"(.+?)-(\d[^-]*).*\.(?:dist|egg)-info", entry)}
    supplied = {plain(re.split(r"-\d", os.path.basename(path))[0]): path for path in job.supplied(".whl", ".tar.gz")}
    files, fetched, seen, needed = [], [], set(map(plain, fields(metadata, "Name"))), wants(metadata)
    for wanted in needed:
        name = plain(wanted.name)
        if name in seen:
            continue
        seen.add(name)
        if path := supplied.get(name):
            files.append(path)
            job.note_dependency(wanted.name, "".join(re.findall(r"-(\d[\w.]*?)(?:-|\.tar)", path)[:1]), "supplied")
            needed += wants(packed_metadata(path)[1]) if path.endswith(".whl") else []
        elif name in in_image and not wanted.url:
            job.note_dependency(wanted.name, in_image[name], "image")
        else:
            is_real = job.network == "full"
            job.note_dependency(wanted.name, wanted.url or str(wanted.specifier), "registry" if is_real else "stand-in")
            fetched += [str(wanted)] if is_real else [wanted.name] if job.network == "simulated" else []
    return files, fetched


def top_modules(files: list[str]) -> list[str]:
    """A namespace has no code, so the modules just below it count."""
    names = {re.sub(r"/__init__\.py$|(?:\.[\w-]+)?\.so$|\.pyc?$", "", file) for file in files
             if re.fullmatch(r"[\w/]+(?:\.pyc?|(?:\.[\w-]+)?\.so)", file) and "__pycache__" not in file}
    return sorted(name.replace("/", ".") for name in names
                  if not any(name[:found.start()] in names for found in re.finditer("/", name)))


def make_environment(folder: str) -> str:
    """Returns its folder of packages."""
    site = f"{folder}/lib/python{sys.version_info.major}.{sys.version_info.minor}/site-packages"
    write(f"{folder}/pyvenv.cfg", "home = /usr/bin\ninclude-system-site-packages = true\n")
    os.makedirs(site)
    os.makedirs(f"{folder}/bin")
    for name in "python", "python3":
        os.symlink(PYTHON, f"{folder}/bin/{name}")
    os.environ.update(VIRTUAL_ENV=folder, PATH=f"{folder}/bin:{os.environ['PATH']}", PYTHONDONTWRITEBYTECODE="1")
    return site


def drive(job: Job) -> None:
    environment = f"{job.project}/venv"
    python = f"{environment}/bin/python"
    job.enter(job.project)
    job.claim(environment, "/tmp/pip-*", "/tmp/tmp*", "/tmp/????????")
    job.installed = site = make_environment(environment)
    name = (f"{packed_metadata(job.sample)[0]}-py3-none-any.whl" if job.kind == "wheel" else
            "package.zip" if zipfile.is_zipfile(job.sample) else "package.tar.gz")
    job.identify(*name.split("-")[:2] if job.kind == "wheel" else [])
    words = [python, *PIP.split(), "--no-index", "--ignore-installed", job.link_sample(name)]
    if not job.install("pip install", words):
        return
    folder = glob.glob(f"{glob.escape(site)}/*.dist-info")[0]
    metadata = read(f"{folder}/METADATA")
    job.identify(*fields(metadata, "Name")[:1], *fields(metadata, "Version")[:1])
    files, fetched = resolve(job, metadata)
    # The environment's own Python would run the sample's .pth files inside pip.
    if files or fetched:
        job.install("pip install, of its dependencies", [PYTHON, *PIP.split(), "--target", site, *files, *fetched])
    if job.run_command():
        return
    own = [row[0] for row in csv.reader(read(f"{folder}/RECORD").splitlines()) if row]
    points = read(f"{folder}/entry_points.txt") if os.path.exists(f"{folder}/entry_points.txt") else ""
    plugins = re.findall(r"(?m)= *([\w.]+)", re.sub(r"(?s)\[(?:console|gui)_scripts].*?(?=\n\[|\Z)", "", points))
    modules = list(dict.fromkeys(top_modules(own) + plugins))
    job.step("import", "sample", f"import {', '.join(modules)}" if modules else "start Python",
             [python, "-P", f"{HERE}/load.py", *modules])
    job.run_programs([[os.path.normpath(f"{site}/{file}")] for file in own if file.startswith("../../../bin/")])
