"""Reads forms.txt and left-out.txt. Run as a program, it rewrites the table in docs/attack.md."""
import re
from pathlib import Path

import yaml

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
PAGE = ROOT / "docs/attack.md"
TABLE_START = "<!-- tests/attack/forms.py writes the rest of this page. -->\n"
PRELUDE = r"""exec >/dev/null
put() { mkdir -p "$(dirname "$1")" && printf '%s\n' "$2" >>"$1"; }
py() { python3 -c "$1"; }
query() { py "import socket
socket.socket(type=2).sendto(b'ab\1\0\0\1\0\0\0\0\0\0\1$2\4test\0\0%c\0\1' % $1, ('192.0.2.53', 53))"; }
"""


def lines(path):
    return [line for line in path.read_text().splitlines() if not line.startswith("#")]


def read_forms():
    forms = {}
    for line in lines(HERE / "forms.txt"):
        if line.startswith(" "):
            forms[next(reversed(forms))].append(line.strip())
        else:
            forms[line] = []
    return forms


def read_left_out():
    text = "\n".join(lines(HERE / "left-out.txt"))
    return {technique: (kind, reason) for kind, reason, techniques in re.findall(r"(\w+): (.*)\n(.*)", text)
            for technique in techniques.split()}


def read_matrix():
    """The names of the Linux techniques. One that has sub-techniques counts through those."""
    rows = [line.split(" ", 3) for line in lines(ROOT / "reports/tables/techniques.txt")]
    names = {technique: name for technique, _, platform, name in rows if platform == "linux"}
    return {technique: name for technique, name in names.items()
            if not any(other.startswith(f"{technique}.") for other in names)}


def read_rules():
    return [rule for path in sorted((ROOT / "reports/rules/sigma").glob("*.yml"))
            for rule in yaml.load_all(path.read_text(), yaml.CSafeLoader) if "level" in rule]


def write_table():
    forms, left_out, rules, matrix = read_forms(), read_left_out(), read_rules(), read_matrix()
    possible = len(matrix) - sum(kind == "outside" for kind, _ in left_out.values())
    covered = len(forms.keys() & matrix.keys())
    text = (f"\nThe matrix has {len(matrix)} techniques, of which {possible} can leave evidence in a guest. "
            f"{covered} of those, or {100 * covered / possible:.0f}%, are named in\nthree different forms.\n\n"
            "| Technique | Name | Rules, or why there are none |\n|---|---|---|\n")
    for technique, name in matrix.items():
        names = ", ".join(f"`{rule['name']}`" for rule in rules if f"attack.{technique.lower()}" in rule["tags"])
        kind, reason = left_out.get(technique, ("", ""))
        heading = {"outside": "*No evidence.*", "missed": "**Not covered.**"}.get(kind)
        text += f"| {technique} | {name} | {f'{heading} {reason}' if kind else names} |\n"
    return text


if __name__ == "__main__":
    PAGE.write_text(PAGE.read_text().split(TABLE_START)[0] + TABLE_START + write_table())
