"""Rewrites Detonator's tables of ATT&CK from the MISP galaxy's copy, clusters/mitre-attack-pattern.json.

    python3 tests/attack/update.py mitre-attack-pattern.json
"""
import json
import sys
from pathlib import Path

TABLES = Path(__file__).resolve().parents[2] / "reports/tables"
CREDIT = "# The ids and names are from MITRE ATT&CK® version 19, © The MITRE Corporation.\n"


def main():
    entries = {entry["uuid"]: entry for entry in json.loads(Path(sys.argv[1]).read_text())["values"]}
    current, former = [], []
    for entry in entries.values():
        meta, successor = entry["meta"], entry
        tactics = {phase.split(":")[1] for phase in meta.get("kill_chain", []) if phase.startswith("attack-")}
        while later := [link for link in successor.get("related", []) if link["type"] == "revoked-by"]:
            successor = entries[later[0]["dest-uuid"]]
        if tactics and successor is not entry:
            former.append(f"{meta['external_id']} {successor['meta']['external_id']}\n")
        elif tactics and "deprecated" not in entry["description"][:200].lower():
            platform = ",".join(each.lower() for each in ("Linux", "Windows") if each in meta["mitre_platforms"]) or "-"
            name = entry["value"].rsplit(" - ", 1)[0]
            current.append(f"{meta['external_id']} {','.join(sorted(tactics))} {platform} {name}\n")
    (TABLES / "techniques.txt").write_text(
        "# A technique, its tactics, which of the Linux and Windows matrices it is in, and its name.\n" + CREDIT +
        "".join(sorted(current)))
    (TABLES / "former_techniques.txt").write_text(
        "# A technique that was revoked, and the one that replaces it.\n" + CREDIT + "".join(sorted(former)))


if __name__ == "__main__":
    main()
