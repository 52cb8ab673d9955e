"""Measures false alarms and early ends on packages that nobody here wrote. See docs/packages.md.

    packages_bench.py FOLDER [WORKERS]

They are packed again from what is installed anyway: the linters' and npm's own dependencies, and the downloads of the
image `developer`. The runs are kept in FOLDER, and only judged again by a later call.
"""
import gzip
import hashlib
import json
import re
import shutil
import subprocess
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1] / "e2e"))
import packages  # noqa: E402
from appliance import DETONATOR, ROOT, users_home  # noqa: E402

COUNTS = {"npm": 100, "python": 27, "ruby": 12, "php": 9, "java": 2}
LARGEST = 8 << 20


def contents(folder, prefix=""):
    return {prefix + str(path.relative_to(folder)): path.read_bytes() for path in sorted(folder.rglob("*"))
            if path.is_file() and not {"node_modules", "__pycache__"} & set(path.relative_to(folder).parts)}


def pack_npm(tree):
    for root in ROOT / "tests/lint", Path(shutil.which("npm")).resolve().parents[1]:
        for path in root.rglob("package.json"):
            if re.search(r"/node_modules/(@[^/]+/)?[^/]+$", str(path.parent)) and path.parent != root:
                manifest = json.loads(path.read_text())
                name = manifest["name"].lstrip("@").replace("/", "-")
                yield f"{name}-{manifest['version']}.tgz", packages.tar(contents(path.parent, "package/"))


def pack_python(tree):
    site = tree / "usr/lib/python3/dist-packages"
    for info in site.glob("*.dist-info"):
        listed = info / "top_level.txt"
        names = listed.read_text().split() if listed.exists() else [info.name.split("-")[0].lower()]
        files = {}
        for name in names:
            files |= contents(site / name, f"{name}/")
            files |= {path.name: path.read_bytes() for path in site.glob(f"{name}.*") if path.is_file()}
        if files:
            files |= contents(info, f"{info.name}/") | {f"{info.name}/RECORD": ""}
            yield info.name.removesuffix(".dist-info") + "-py3-none-any.whl", packages.zipped(files)


def pack_ruby(tree):
    for folder in [*tree.glob("usr/lib/ruby/gems/*/gems/*"), *tree.glob("usr/share/rubygems-integration/all/gems/*")]:
        files = contents(folder)
        if any(name.startswith("lib/") for name in files) and not (folder / "ext").exists():
            metadata = packages.gem_metadata(files, *folder.name.rsplit("-", 1))
            yield f"{folder.name}.gem", packages.tar({"metadata.gz": gzip.compress(metadata.encode()),
                                                      "data.tar.gz": packages.tar(files)}, "w")


def pack_php(tree):
    """A library has no program, so its loader is run with the rest around it."""
    for loader in tree.glob("usr/share/php/**/autoload.php"):
        name = "-".join(loader.parent.relative_to(tree / "usr/share/php").parts)
        yield f"{name}.tar", packages.tar(contents(loader.parent), "w")


def pack_java(tree):
    for path in tree.rglob("*.jar"):
        if not path.is_symlink():
            yield path.name, path.read_bytes()


def draw(folder):
    """Every package that was made can be a dependency."""
    tree, made, drawn = folder / "tree", folder / "packages", []
    if not made.exists():
        made.mkdir(parents=True)
        for deb in (users_home() / "downloads/developer/archives").glob("*.deb"):
            if re.search("python|ruby|rake|php|composer|java|jre", deb.name):
                subprocess.run(["dpkg-deb", "--extract", deb, tree], check=True)
        for kind in COUNTS:
            (made / kind).mkdir()
            for name, content in globals()[f"pack_{kind}"](tree):
                (made / kind / name).write_bytes(content)
        shutil.rmtree(tree)
    for kind, count in COUNTS.items():
        small = [path for path in (made / kind).iterdir() if path.stat().st_size <= LARGEST]
        drawn += sorted(small, key=lambda path: hashlib.sha256(path.name.encode()).digest())[:count]
    return sorted(drawn, key=lambda path: hashlib.md5(path.name.encode()).digest())


def judge(sample):
    run = sample.parents[2] / "runs" / sample.name
    options = {"npm": ["--dependencies", sample.parent], "php": ["--entry", "autoload.php"]}.get(sample.parent.name, [])
    if not (run / "run.json").exists():
        shutil.rmtree(run, ignore_errors=True)
    command = ["analyse", run] if run.exists() else ["run", sample, "--out", run, "--timeout", "600", *options]
    report = json.loads(subprocess.run([DETONATOR, *command, "--json"], capture_output=True, check=True).stdout)
    verdict = report["verdict"]
    has_ended = report["run"]["outcome"] == "completed" and not report["run"]["cut_short"]
    if verdict["label"] != "clean":
        causes = [part["title"] for part in verdict["contributions"] if verdict["score"] >= 4] or verdict["caveats"][:1]
        print(f"{verdict['label']:13}{'' if has_ended else 'cut short: '}{sample.name}: {causes}", flush=True)
    return sample.parent.name, verdict["label"], has_ended


if __name__ == "__main__":
    with ThreadPoolExecutor(int(sys.argv[2]) if sys.argv[2:] else 2) as pool:
        results = list(pool.map(judge, draw(Path(sys.argv[1]).resolve())))
    for kind in *COUNTS, "all":
        rows = [row for row in results if kind in (row[0], "all")]
        print(kind, len(rows), dict(Counter(row[1] for row in rows)), "ran to the end:", sum(row[2] for row in rows))
