"""A folder of public Sigma rules against a naive model, on events that are made from the rules themselves."""
import ipaddress
import json
import os
import random
import re
import shutil
import socket
import struct
from pathlib import Path

import pytest
import yaml

FOLDER = os.environ.get("PUBLIC_SIGMA_RULES")
pytestmark = [pytest.mark.any_engine,
              pytest.mark.skipif(not FOLDER, reason="set PUBLIC_SIGMA_RULES to SigmaHQ's rules/linux folder")]
CATEGORIES = ("process_creation", "file_event", "network_connection")
# Texts that fit the regular expressions which such rules have.
FOR_REGEXES = " -i -d -O -D -F -W 'ab cd ef' " + "x" * 200


def many(value):
    return value if isinstance(value, list) else [value]


def fits(text, value, modifiers):
    if "re" in modifiers:
        return re.search(value, text)
    if "cidr" in modifiers:
        return ipaddress.ip_address(text) in ipaddress.ip_network(value)
    pieces = re.findall(r"\\[*?\\]|.", str(value), re.S)
    pattern = "".join({"*": ".*", "?": "."}.get(piece) or re.escape(piece[-1]) for piece in pieces)
    return re.search("\\A" * (not {"contains", "endswith"} & {*modifiers}) + pattern +
                     "\\Z" * (not {"contains", "startswith"} & {*modifiers}), text, re.I | re.S)


def selection_holds(selection, event):
    def line_holds(key, values):
        field, *modifiers = key.split("|")
        return (all if "all" in modifiers else any)(field in event and fits(event[field], v, modifiers)
                                                    for v in many(values))
    return any(all(line_holds(*line) for line in part.items()) for part in many(selection))


def holds(detection, event):
    results = {name: selection_holds(value, event) for name, value in detection.items() if name != "condition"}

    def quantify(found):
        chosen = [value for name, value in results.items() if re.fullmatch(found[2].replace("*", ".*"), name)]
        return str((all if found[1] == "all" else any)(chosen))
    return eval(re.sub(r"(1|all) of ([\w*]+)", quantify, detection["condition"]), results.copy())


def invent(dice, detection):
    """An event that has values from some of the selections."""
    pieces = {}
    for name, selection in detection.items():
        if name != "condition" and dice.random() < (0.25 if "filter" in name else 0.75):
            for key, values in dice.choice(many(selection)).items():
                field, *modifiers = key.split("|")
                for value in many(values) if "all" in modifiers else [dice.choice(many(values))]:
                    text = FOR_REGEXES if "re" in modifiers else re.sub(r"\\([*?\\])", r"\1", str(value))
                    place = 0 if "startswith" in modifiers else 2 if "endswith" in modifiers else 1
                    pieces.setdefault(field, []).append((place, text.split("/")[0] if "cidr" in modifiers else text))
    event = {"Image": "/x", "CommandLine": "x", "ParentImage": "/p", "ParentCommandLine": "p", "CurrentDirectory": "/",
             "TargetFilename": "/f", "DestinationPort": "1", "DestinationIp": "192.0.2.1"}
    for field, found in pieces.items():
        event[field] = ("" if "Command" not in field else " ").join(text for _, text in sorted(found))
    for field in "Image", "ParentImage", "TargetFilename":
        event[field] = re.sub("/+", "/", "/" + event[field] + "x" * event[field].endswith("/"))
    if "DestinationHostname" in event:
        event["DestinationHostname"] = re.sub(r"^\.", "a.", event["DestinationHostname"])
    return {**event, "User": "root", "LogonId": "0", "Initiated": "true"}


def lookup(name, address):
    """A query and its answer, as records of a pcap file."""
    question = b"".join(bytes([len(label)]) + label.encode() for label in name.split(".")) + b"\0\0\1\0\1"
    ends = [(bytes.fromhex("fa163e4b7c21"), "10.24.0.17", 999), (bytes.fromhex("fa163e09d25e"), "10.24.0.1", 53)]
    for message in (b"\0\1\1\0\0\1" + bytes(6) + question, b"\0\1\x81\x80\0\1\0\1" + bytes(4) + question +
                    b"\xc0\x0c\0\1\0\1\0\0\0\1\0\4" + socket.inet_aton(address)):
        (mac, source, port), (peer_mac, peer, peer_port) = ends
        frame = peer_mac + mac + struct.pack("!HHHIBBH4s4s4H", 0x800, 0x4500, 28 + len(message), 0, 64, 17, 0,
                                             socket.inet_aton(source), socket.inet_aton(peer), port, peer_port,
                                             8 + len(message), 0) + message
        yield struct.pack("=4I", 1, 0, len(frame), len(frame)) + frame
        ends.reverse()


def record(folder, invented):
    """Writes the evidence, and returns what a rule of each category should see in it."""
    seen = {category: [] for category in CATEGORIES}
    lines = [{"event": "user", "id": 0, "name": "root"}, {"event": "fork", "image": 1, "sample": True}]
    packets, parent = [], {}
    for category, event in invented:
        for prefix in "Parent", "":
            image = len(lines)
            own = {"Image": event[prefix + "Image"], "CommandLine": event[prefix + "CommandLine"]}
            previous = next(line["image"] for line in reversed(lines) if "image" in line)
            lines.append({"event": "exec", "image": image, "replaced": previous, "exe": own["Image"],
                          "invoked": own["Image"], "argv": [own["CommandLine"]], "cwd": event["CurrentDirectory"]})
            base = {key: value for key, value in event.items() if not key.startswith("Parent")}
            seen["process_creation"].append({**base, **own, **parent})
            parent = {"Parent" + key: value for key, value in own.items()}
        if category == "file_event":
            lines.append({"event": "write", "image": image, "path": event["TargetFilename"]})
        elif category == "network_connection":
            if "DestinationHostname" in event:
                event["DestinationIp"] = f"198.51.100.{len(packets) + 1}"
                packets += lookup(event["DestinationHostname"], event["DestinationIp"])
            lines.append({"event": "connect", "image": image, "address": event["DestinationIp"], "protocol": 6,
                          "port": int(event["DestinationPort"])})
        if category != "process_creation":
            seen[category].append(event)
    (folder / "events.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines))
    (folder / "capture.pcap").write_bytes(struct.pack("=IHHiIII", 0xa1b2c3d4, 2, 4, 0, 0, 2048, 1) + b"".join(packets))
    return seen


def test_each_rule_matches_what_the_model_does(appliance, dropper_run):
    rules = [rule for path in sorted(Path(FOLDER).rglob("*.yml")) for rule in [yaml.safe_load(path.read_text())]
             if rule["logsource"].get("category") in CATEGORIES]
    listed = json.loads(appliance.call("rules", "list", "--json", "--sigma", FOLDER).stdout)["sigma"]
    assert {rule["id"] for rule in rules} <= {rule["id"] for rule in listed if rule["status"] == "active"}

    dice, invented = random.Random(1), []
    for rule in rules:
        tries = [invent(dice, rule["detection"]) for _ in range(300)]
        hits = [event for event in tries if holds(rule["detection"], event)]
        assert hits, rule["title"]
        invented += [(rule["logsource"]["category"], event) for event in hits[:2] + tries[:5]]
    folder = shutil.copytree(dropper_run.folder, appliance.scratch / "invented")
    seen = record(folder, invented)
    found = {row["id"]: row for row in appliance.analyse(folder, "--sigma", FOLDER).report["signatures"]}
    assert {rule["title"]: (found.get(rule["id"], {}).get("count"), found.get(rule["id"], {}).get("author"))
            for rule in rules} == {
        rule["title"]: (sum(bool(holds(rule["detection"], event)) for event in seen[rule["logsource"]["category"]]),
                        rule["author"].strip()) for rule in rules}
