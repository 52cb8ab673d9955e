"""Measures false alarms on Debian's own packages, and on scripts and programs out of them. See docs/verdicts.md.

    false_alarms.py FOLDER tuning|published [OPTION...]

The runs are kept in FOLDER, and only judged again by a later call. The options go to `detonator analyse`.
"""
import hashlib
import json
import subprocess
import sys
import tarfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1] / "e2e"))
from appliance import DETONATOR, users_home  # noqa: E402

SEED, PACKAGES, PROGRAMS, PROGRAMS_OF_ONE = 20, 300, 200, 6
LARGEST = 8 << 20
# Each package is run on the Debian that it is from.
SOURCES = {"server": users_home() / "downloads/server/archives", "server-12": Path("/var/cache/apt/archives")}
LACKS = {"missing-library", "missing-module", "missing-command", "missing-file"}


def lot(text):
    return hashlib.sha256(f"{SEED} {text}".encode()).digest()


def half_of(deb):
    """By the name alone, so that no package is in both."""
    return ("tuning", "published")[lot(deb.name.split("_")[0])[-1] % 2]


def draw_packages(half):
    """Half are of each Debian."""
    drawn = []
    for image, folder in SOURCES.items():
        debs = [deb for deb in folder.glob("*.deb") if deb.stat().st_size <= LARGEST and half_of(deb) == half]
        drawn += [(deb, image) for deb in sorted(debs, key=lambda deb: lot(deb.name))[:PACKAGES // 4]]
    return drawn


def draw_programs(packages, folder):
    drawn = []
    for deb, image in packages:
        with subprocess.Popen(["dpkg-deb", "--fsys-tarfile", deb], stdout=subprocess.PIPE) as dpkg:
            with tarfile.open(fileobj=dpkg.stdout, mode="r|") as files:
                found = {file.name: files.extractfile(file).read() for file in files
                         if file.isfile() and file.mode & 0o100 and ".so" not in file.name}
        for name in sorted(found, key=lot)[:PROGRAMS_OF_ONE]:
            path = folder / f"{image}-{deb.name.split('_')[0]}" / Path(name).name
            if (path, image) in drawn:
                continue
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(found[name])
            drawn.append((path, image))
    return sorted(drawn, key=lambda each: lot(f"{each[0].parent.name}/{each[0].name}"))[:PROGRAMS // 2]


def judge(sample, image, folder):
    out = folder / f"{image}-{sample.parent.name}-{sample.name}"
    if not (out / "run.json").exists():
        subprocess.run([DETONATOR, "run", sample, "--image", image, "--out", out], check=True, capture_output=True)
    subprocess.run([DETONATOR, "analyse", out, *sys.argv[3:]], check=True, capture_output=True)
    report = json.loads((out / "report.json").read_text())
    run, verdict = report["run"], report["verdict"]
    can_run = run["outcome"] != "not_executed" and not LACKS & {end["cause"] for end in run["cut_short"]}
    if verdict["label"] != "clean":
        reason = verdict["caveats"][0] if verdict["score"] < 4 else verdict["summary"][0]
        print(f"{verdict['label']:13}{'' if can_run else '(cannot run) '}{out.name}: {reason[:200]}", flush=True)
    return verdict["label"] if can_run or verdict["score"] >= 4 else "cannot run"


def main():
    folder, half = Path(sys.argv[1]) / sys.argv[2], sys.argv[2]
    packages = draw_packages(half)
    with ThreadPoolExecutor(2) as pool:
        counts = {kind: Counter(pool.map(lambda each: judge(*each, folder / "runs"), samples))
                  for kind, samples in (("packages", packages), ("programs", draw_programs(packages, folder)))}
    for kind, count in counts.items():
        print(f"{count.total()} {kind}:", ", ".join(f"{number} {label}" for label, number in count.most_common()))


if __name__ == "__main__":
    main()
