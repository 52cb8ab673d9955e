"""Times image builds against an earlier release's, one after the other, in empty state folders.

docs/performance.md has the method and the results.
"""
import argparse
import os
import re
import subprocess
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


def build(folder, home, image, path=""):
    subprocess.run([folder / "bin/detonator", "image", "build", image], check=True, stdout=subprocess.DEVNULL,
                   env={**os.environ, "DETONATOR_HOME": home, "PATH": path + os.environ["PATH"]})


def measure(checkout, home, image):
    """As in the tests, the Windows image is put together in the rig, and its base outside."""
    start = time.perf_counter()
    base = re.search(r"^base = (.*)", (checkout / f"images/recipes/{image}/recipe.conf").read_text(), re.MULTILINE)
    if base:
        build(checkout / "build", home, base[1])
    middle = time.perf_counter()
    build(checkout / "build", home, image, f"{checkout}/tests/rig/path:" if image == "windows" else "")
    return time.perf_counter() - middle, middle - start


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("release", type=Path, help="a checkout of the release, with its build")
    parser.add_argument("scratch", type=Path, help="a new folder, in which the images stay")
    parser.add_argument("images", nargs="*", default=["server", "windows"])
    options = parser.parse_args()
    options.scratch.mkdir()
    for image in options.images:
        theirs, their_base = measure(options.release, options.scratch / "release", image)
        ours, our_base = measure(ROOT, options.scratch / "ours", image)
        print(f"{image}: {ours:.0f} s against {theirs:.0f} s, {ours / theirs:.2f}; "
              f"before that, its base took {our_base:.0f} s against {their_base:.0f} s", flush=True)


if __name__ == "__main__":
    main()
