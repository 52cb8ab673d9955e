"""SigmaHQ's regression data: each Sysmon event is retold as a run's evidence, and its rule must match."""
import json
import os
import re
import shutil
import tarfile
from pathlib import Path

import pytest
import yaml

from appliance import ROOT

CHECKOUT = os.environ.get("SIGMAHQ_CHECKOUT")
pytestmark = [pytest.mark.any_engine,
              pytest.mark.skipif(not CHECKOUT, reason="set SIGMAHQ_CHECKOUT to a copy of SigmaHQ's repository")]
LOADER = "/usr/lib/wine/wine64"
# An event has no file to read these from, and the guest has one user and one parent for each process.
NOT_IN_EVIDENCE = {"Hashes", "OriginalFileName", "Description", "Product", "Company", "User", "IntegrityLevel"}


def linux_path(path):
    return "/c" + path[2:].replace("\\", "/")


def registry(data, operation):
    key, name = data["TargetObject"].rsplit("\\", 1) if "Value" in data["EventType"] else (data["TargetObject"], "")
    number = re.fullmatch(r"DWORD \((.*)\)", value := str(data.get("Details", "")))
    return {"event": "registry", "op": operation, "key": re.sub(r"^HKU\\S-1-5-21-[-\d]+(?=\\)", "HKCU", key),
            "name": name.replace("(Default)", ""), "type": 4 if number else 1,
            "value": str(int(number[1], 16)) if number else value}


KEY_CHANGES = {"CreateKey": "create", "DeleteKey": "delete_key"}
ACTS = {
    1: lambda data: {"event": "exit"},
    7: lambda data: {"event": "windows", "op": "library", "name": data["ImageLoaded"]},
    8: lambda data: {"event": "windows", "op": "thread", "name": data["TargetImage"], "value": data["StartAddress"]},
    10: lambda data: {"event": "windows", "op": "open", "name": data["TargetImage"], "value": data["GrantedAccess"]},
    11: lambda data: {"event": "write", "path": linux_path(data["TargetFilename"])},
    12: lambda data: registry(data, KEY_CHANGES.get(data["EventType"], "delete")),
    13: lambda data: registry(data, "set"),
    17: lambda data: {"event": "windows", "op": "pipe", "name": data["PipeName"]}}


def retell(events):
    yield from ({"event": "fork", "image": 1, "sample": True}, {"event": "windows", "op": "version", "name": "10.0"},
                {"event": "exec", "image": 2, "replaced": 1, "exe": LOADER,
                 "argv": [LOADER, "C:\\windows\\system32\\userinit.exe"]})
    for number, event in enumerate(events):
        data, parent, own = event["EventData"], 10 + 2 * number, 11 + 2 * number
        image = data.get("Image") or data["SourceImage"]
        yield {"event": "launch", "image": parent, "pid": parent, "parent": 2, "cwd": "C:\\",
               "exe": data.get("ParentImage", "C:\\a.exe"), "command": data.get("ParentCommandLine", "a")}
        yield {"event": "launch", "image": own, "pid": own, "parent": parent, "exe": image,
               "command": data.get("CommandLine", image), "cwd": data.get("CurrentDirectory", "C:\\")}
        yield {"image": own, "pid": own, **ACTS[event["System"]["EventID"]](data)}


def read_events(path):
    text, decoder = path.read_text(encoding="utf-8-sig").strip(), json.JSONDecoder()
    while text:
        record, end = decoder.raw_decode(text)
        text = text[end:].strip()
        if "Sysmon" in record["Event"]["System"]["Channel"] and record["Event"]["System"]["EventID"] in ACTS:
            yield record["Event"]


def test_each_rule_matches_its_authors_events(appliance):
    with tarfile.open(ROOT / "tests/recorded/windows-registry.tar.xz") as archive:
        archive.extractall(appliance.scratch / "base")
    results = {"matched": [], "unused": [], "beyond the evidence": [], "missed": []}
    for info in sorted(Path(CHECKOUT, "regression_data").rglob("info.yml")):
        events = [event for path in info.parent.glob("*.json") for event in read_events(path)]
        path = Path(CHECKOUT, info.parent.relative_to(Path(CHECKOUT, "regression_data"))).with_suffix(".yml")
        if not events or not path.exists():
            continue
        rule = yaml.safe_load(path.read_text())
        folder = shutil.copytree(appliance.scratch / "base", appliance.scratch / path.stem)
        (folder / "events.jsonl").write_text("".join(json.dumps(line) + "\n" for line in retell(events)))
        run = appliance.analyse(folder, "--sigma", path)
        results["matched" if rule["id"] in [row["id"] for row in run.report["signatures"]] else
                "unused" if "are not used" in run.progress else
                "beyond the evidence" if NOT_IN_EVIDENCE & set(re.findall(r"\w+", str(rule["detection"]))) else
                "missed"].append(path.stem)
    print({kind: rules if kind != "matched" else len(rules) for kind, rules in results.items()})
    assert results["matched"] and results["missed"] == []
