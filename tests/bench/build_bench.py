"""Times image builds against an earlier release's, one after the other, in empty state folders.

docs/performance.md has the method and the results.
"""
import argparse
import os
import subprocess
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


def build(folder, home, image, path):
    start = time.perf_counter()
    subprocess.run([folder / "bin/detonator", "image", "build", image], check=True, stdout=subprocess.DEVNULL,
                   env={**os.environ, "DETONATOR_HOME": home, "PATH": path + os.environ["PATH"]})
    return time.perf_counter() - start


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("release", type=Path, help="the release's build folder")
    parser.add_argument("scratch", type=Path, help="a new folder, in which the images stay")
    parser.add_argument("images", nargs="*", default=["server", "windows"])
    options = parser.parse_args()
    options.scratch.mkdir()
    for image in options.images:
        # As in the tests, the Windows image is put together in the rig.
        seconds = [build(folder, options.scratch / who, image, f"{rig}:" if image == "windows" else "")
                   for who, folder, rig in (("release", options.release, options.release.parent / "tests/rig/path"),
                                            ("ours", ROOT / "build", ROOT / "tests/rig/path"))]
        print(f"{image}: {seconds[1]:.0f} s against {seconds[0]:.0f} s; {seconds[1] / seconds[0]:.2f}", flush=True)


if __name__ == "__main__":
    main()
