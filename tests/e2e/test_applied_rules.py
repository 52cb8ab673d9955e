"""Rules that a hunt has applied: replacing them, listing them and withdrawing them."""
import json

import pytest

from appliance import wait_until
from service import inert, script

pytestmark = pytest.mark.any_engine
SIGMA = """title: {title}
id: {id}
author: Night shift
level: high
logsource: {{product: linux, category: process_creation}}
detection: {{it: {{CommandLine|contains: {word}}}, condition: it}}
"""


def yara(name, level, word):
    return f'rule {name} {{ meta: level = "{level}" strings: $a = "{word}" condition: $a }}\n'


def apply(service, **rules):
    reply = service.api("POST", "/hunts", {**rules, "apply": True})
    assert reply.status == 201, reply.body
    return service.wait(reply.json["id"], "hunts")


def verdicts(service, *numbers):
    return [service.get(f"/tasks/{number}")["verdict"] for number in numbers]


def test_a_narrowed_rule_lets_its_false_positives_go(service):
    service.start()
    tasks = [service.wait(service.submit(script(f"/bin/echo {word}")))["id"] for word in ("plum", "plum-tree", "pear")]
    both = SIGMA.format(title="Plums", id=1, word="plum") + "---\n" + SIGMA.format(title="Pears", id=2, word="pear")
    first = apply(service, sigma=both)
    assert verdicts(service, *tasks) == ["malicious"] * 3

    narrow = SIGMA.format(title="Plums", id=3, word="plum-tree")
    trial = service.wait(service.api("POST", "/hunts", {"sigma": narrow}).json["id"], "hunts")
    assert trial["matches"][-1]["after"]["verdict"] == "clean" and verdicts(service, tasks[0]) == ["malicious"]
    second = service.wait(service.api("POST", f"/hunts/{trial['id']}/apply").json["id"], "hunts")
    assert verdicts(service, *tasks) == ["clean", "malicious", "malicious"]
    revision = service.get(f"/tasks/{tasks[0]}")["history"][-1]["detail"]
    assert (revision["hunt"], revision["rules"]) == (second["id"], ["Plums"])

    rules = {rule["title"]: rule for rule in service.get("/rules")["rules"]}
    assert (rules["Plums"]["text"], rules["Plums"]["matches"], rules["Plums"]["author"]) == (narrow, 1, "Night shift")
    assert [version["hunt"] for version in rules["Plums"]["versions"]] == [second["id"], first["id"]]
    assert "plum" not in rules["Pears"]["text"]
    assert "contains: plum-tree" in service.call("rules", "applied", "plums").stdout

    assert "Reports changed: 1" in service.call("rules", "withdraw", "Pears", "--server", service.url).stdout
    assert "Withdrawn: Plums" in service.call("rules", "withdraw", "plums").stdout
    assert verdicts(service, *tasks) == ["clean"] * 3 and not list((service.home / "rules").iterdir())
    result = service.call("rules", "withdraw", "Plums")
    assert result.returncode == 2 and 'no applied rule is called "Plums"' in result.stderr


def test_a_yara_rule_is_replaced_whatever_shares_its_file(service):
    number = service.wait(service.start().submit(inert("fig")))["id"]
    before = service.get(f"/tasks/{number}/export/stix")["objects"]
    apply(service, yara=yara("Fig", "high", "fig") + "rule Leaning { meta: level = \"low\" condition: Fig }")
    between = service.get(f"/tasks/{number}/export/stix")["objects"]
    apply(service, yara=yara("Fig", "low", "fig") + yara("Note", "low", "note"))
    matches = service.get(f"/tasks/{number}/report")["yara"]
    assert {match["rule"] for match in matches} == {"Fig", "Note", "Leaning"}
    assert {match["level"] for match in matches} == {"low"}
    assert [match["strings"] for match in matches if match["rule"] == "Fig" and match["target"] == "note.txt"] == [
        [{"name": "$a", "offset": 13, "text": "fig"}]]

    after = service.get(f"/tasks/{number}/export/stix")["objects"]
    analyses = [next(each for each in objects if each["type"] == "malware-analysis")
                for objects in (before, between, after)]
    assert [each["result"] for each in analyses] == ["unknown", "malicious", "unknown"]
    assert len({(each["id"], each["created"]) for each in analyses}) == 1
    assert analyses[0]["modified"] < analyses[1]["modified"] < analyses[2]["modified"]


def test_a_task_that_is_running_ends_under_the_new_rules(service):
    number = service.start().submit(script("/bin/echo plum; sleep 3"), **{"real-time": "yes"})
    wait_until(lambda: "sleep 3" in str(service.get(f"/tasks/{number}/progress")["processes"]))
    apply(service, sigma=SIGMA.format(title="Plums", id=1, word="plum"))
    assert service.wait(number)["verdict"] == "malicious"


def test_a_level_is_never_mistaken_in_silence(service):
    rule = SIGMA.format(title="Plums", id=1, word="plum")
    service.start().api("POST", "/hunts", sigma=rule.replace("high", "hihg")).refuses(400, "hihg")
    service.api("POST", "/hunts", yara=yara("Fig", "hihg", "fig")).refuses(400, "hihg")
    path = service.commands.file("rule.yml", rule.replace("level: high", "Level: critical"))
    listed = json.loads(service.call("rules", "list", "--json", "--sigma", path).stdout)
    assert listed["sigma"][-1]["level"] == "critical"
    path.write_text(rule.replace("high", "hihg"))
    assert '"hihg"' in service.call("rules", "list", "--sigma", path).stderr


def test_a_search_finds_a_rule_by_its_former_title(service):
    number = service.start().submit(script("pkill xmrig"))
    service.wait(number)
    for title in "Kills+rival+miners", "Kills+competing+cryptocurrency+miners":
        assert service.found(f"/search?q={title}") == [number]
