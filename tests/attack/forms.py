"""Reads each platform's forms, and what they leave out. Run as a program, it rewrites the tables in docs/."""
import re
from pathlib import Path

import yaml

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
PAGES = {"linux": ROOT / "docs/attack.md", "windows": ROOT / "docs/attack-windows.md"}
SUFFIXES = {"linux": "", "windows": "-windows"}
TABLE_START = "<!-- tests/attack/forms.py writes the rest of this page. -->\n"
PRELUDE = r"""exec >/dev/null
put() { mkdir -p "$(dirname "$1")" && printf '%s\n' "$2" >>"$1"; }
py() { python3 -c "$1"; }
query() { py "import socket
socket.socket(type=2).sendto(b'ab\1\0\0\1\0\0\0\0\0\0\1$2\4test\0\0%c\0\1' % $1, ('192.0.2.53', 53))"; }
"""


def lines(path):
    return [line for line in path.read_text().splitlines() if not line.startswith("#")]


def read_forms(platform="linux"):
    forms = {}
    for line in lines(HERE / f"forms{SUFFIXES[platform]}.txt"):
        if line.startswith(" "):
            forms[next(reversed(forms))].append(line.strip())
        else:
            forms[line] = []
    return forms


def read_left_out(platform="linux"):
    text = "\n".join(lines(HERE / f"left-out{SUFFIXES[platform]}.txt"))
    return {technique: (kind, reason) for kind, reason, techniques in re.findall(r"(\w+): (.*)\n(.*)", text)
            for technique in techniques.split()}


def read_matrix(platform="linux"):
    """The names of its techniques. One that has sub-techniques counts through those."""
    rows = [line.split(" ", 3) for line in lines(ROOT / "reports/tables/techniques.txt")]
    names = {technique: name for technique, _, platforms, name in rows if platform in platforms}
    return {technique: name for technique, name in names.items()
            if not any(other.startswith(f"{technique}.") for other in names)}


def read_rules(platform="linux"):
    """Those that can match there. A correlation can if its parts can."""
    folder = ROOT / "reports/rules/sigma"
    rules = [rule for path in sorted(folder.glob("*.yml")) + sorted(folder.glob(f"{platform}/*.yml"))
             for rule in yaml.load_all(path.read_text(), yaml.CSafeLoader)]
    others = {rule["name"] for rule in rules if rule.get("logsource", {}).get("product", platform) != platform}
    return [rule for rule in rules if "level" in rule
            and not others & {rule["name"], *rule.get("correlation", {}).get("rules", [])}]


def write_table(platform="linux"):
    forms, left_out, rules, matrix = (read(platform) for read in (read_forms, read_left_out, read_rules, read_matrix))
    possible = len(matrix) - sum(kind == "outside" for kind, _ in left_out.values())
    covered = len(forms.keys() & matrix.keys())
    text = (f"\nThe matrix has {len(matrix)} techniques, of which {possible} can leave evidence in a guest. "
            f"{covered} of those, or {100 * covered / possible:.0f}%, are named in\n"
            f"{'three different forms' if platform == 'linux' else 'one form'}.\n\n"
            "| Technique | Name | Rules, or why there are none |\n|---|---|---|\n")
    for technique, name in matrix.items():
        names = ", ".join(f"`{rule['name']}`" for rule in rules if f"attack.{technique.lower()}" in rule["tags"])
        kind, reason = left_out.get(technique, ("", ""))
        heading = {"outside": "*No evidence.*", "missed": "**Not covered.**"}.get(kind)
        text += f"| {technique} | {name} | {f'{heading} {reason}' if kind else names} |\n"
    return text


if __name__ == "__main__":
    for each, page in PAGES.items():
        page.write_text(page.read_text().split(TABLE_START)[0] + TABLE_START + write_table(each))
