"""Fails if C files call each other in a circle, or if folders include each other in one. It needs a build."""
import graphlib
import json
import re
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

ROOT = Path.cwd()
FOLDERS = "capture common detonator images introspection reports vmm".split()
Edge = tuple[Path, Path]


def includes() -> Iterator[Edge]:
    for file in sorted(file for folder in FOLDERS for file in Path(folder).rglob("*.[ch]")):
        yield from ((file, Path(name)) for name in re.findall(r'^#include "(.+)"', file.read_text(), re.MULTILINE))


def calls() -> Iterator[Edge]:
    owners, wanted = {}, []
    for unit in json.loads(Path("build/compile_commands.json").read_text()):
        file = Path(unit["file"]).relative_to(ROOT)
        if file.parts[0] not in FOLDERS:
            continue
        built = Path(unit["directory"], unit["command"].split(" -o ")[1].split()[0])
        for line in subprocess.check_output(["nm", "--extern-only", "--portability", built], text=True).splitlines():
            name, kind = line.split()[:2]
            if kind == "U":
                wanted.append((file, name))
            elif file.parent.name != "allocator":  # it stands in for the C library
                owners[name] = file
    return ((file, owners[name]) for file, name in wanted if name in owners)


def cycles(edges: Iterable[Edge]) -> Iterator[str]:
    graph: dict[Path, set[Path]] = defaultdict(set)
    for user, used in edges:
        graph[user] |= {used} - {user}
    while True:
        try:
            graphlib.TopologicalSorter(graph).prepare()
            return
        except graphlib.CycleError as error:
            circle = error.args[1][::-1]
            yield " -> ".join(map(str, circle))
            graph[circle[0]].remove(circle[1])


between_files = list(calls())
uses = between_files + list(includes())
sys.exit("\n".join([*cycles(between_files), *cycles((user.parent, used.parent) for user, used in uses),
                    *cycles((Path(user.parts[0]), Path(used.parts[0])) for user, used in uses)]) or 0)
