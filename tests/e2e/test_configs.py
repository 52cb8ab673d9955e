"""Families, configuration extractors, and the indicators that are only in memory."""
import json
import shutil

import pytest

from appliance import PROGRAMS, Appliance

pytestmark = pytest.mark.any_engine
RULE = """rule Their_Rule : implant { meta: cape_type = "Gopher Payload" version = 3 level = "high"
    strings: $gate = "/panel/gate.php" condition: $gate }"""


@pytest.fixture(scope="module")
def implant_run(home, tmp_path_factory):
    return Appliance(home, "emulated", tmp_path_factory.mktemp("implant")).detonate(PROGRAMS / "implant")


@pytest.fixture
def judge(appliance, implant_run):
    """Analyses the implant's run with a rule for it, and with these files as a folder of extractors."""
    def with_files(files):
        for name, text in files.items():
            (appliance.scratch / "parsers" / name).parent.mkdir(parents=True, exist_ok=True)
            appliance.file(f"parsers/{name}", text)
        return appliance.analyse(shutil.copytree(implant_run.folder, appliance.scratch / "copy"), "--yara",
                                 appliance.file("a.yar", RULE), "--extractors", "parsers")
    return with_files


def roles(run):
    return {row["value"]: row["role"] for row in run.report["iocs"] if row["role"] != "sample"}


def test_what_is_only_in_memory_is_listed(appliance, implant_run):
    run = appliance.analyse(shutil.copytree(implant_run.folder, appliance.scratch / "copy"), "--silence", "XOR_*",
                            "--silence", "Miner_*")
    assert roles(run) == dict.fromkeys(["http://gate.badhost.test/panel/gate.php", "backup.badhost.test",
                                        "pool.badhost.test", "0x" + "0" * 38 + "aB"], "memory")


def test_an_interpreters_memory_adds_nothing_by_itself(appliance):
    assert not roles(appliance.detonate(appliance.file("a.py", "import json, ssl, urllib.request, email.message")))


def test_our_extractors_read_a_string_table_and_a_miners_pools(appliance, implant_run):
    configs = {each["family"]: each for each in implant_run.report["configs"]}
    table, miner = configs["XOR_String_Table"], configs["CoinMiner"]
    assert (table["where"], table["config"]["cryptokey"], table["config"]["CNCs"]) == (
        "sample", "5a", ["http://gate.badhost.test/panel/gate.php", "tcp://backup.badhost.test:8443"])
    assert (miner["where"], miner["config"]["CNCs"]) == ("memory", ["tcp://pool.badhost.test:3333"])
    assert implant_run.report["verdict"]["family"] == "CoinMiner"
    assert roles(implant_run)["pool.badhost.test"] == "config"
    for name in "stix", "misp", "cuckoo":
        text = appliance.call("export", implant_run.folder, "--format", name).stdout
        assert json.loads(text) and "tcp://pool.badhost.test:3333" in text and "CoinMiner" in text


def test_a_parser_in_capes_form_works_as_it_is(judge):
    run = judge({"pack/__init__.py": "", "pack/utils.py": "MARK = b'http://gate'", "pack/core/Gopher.py": """\ufeff
import hashlib, logging, struct, zlib\r
from pack.utils import MARK\r
def extract_config(filebuf):\r
    print("noise"); logging.warning("more")\r
    return {"CNCs": [filebuf[filebuf.index(MARK):].split(b"\\0")[0]], "cryptokey": b"\\0\\xff", "raw": {1: {2}}}\r
"""})
    [match] = [each for each in run.report["yara"] if each["rule"] == "Their_Rule"]
    assert (match["family"], match["tags"], match["meta"]["version"]) == ("Gopher", ["implant"], "3")
    assert run.report["verdict"]["family"] == "Gopher" and "Family    Gopher" in run.summary
    assert run.report["configs"][0]["config"] == {
        "CNCs": ["http://gate.badhost.test/panel/gate.php"], "cryptokey": "00ff", "raw": {"1": [2]}}


def test_an_extractor_is_in_the_jail(judge, appliance):
    run = judge({"Gopher.py": f"""import os, socket
def works(act):
    try:
        return bool(act())
    except OSError:
        return False
def extract_config(data):
    return {{"works": [works(act) for act in (lambda: os.stat("{appliance.scratch}/a.yar"), lambda: open("/etc/passwd"),
        lambda: open(__file__, "a"), lambda: open("/a", "w"), socket.socket, lambda: os.fstat(4),
        lambda: open(__file__))]}}
"""})
    assert run.report["configs"][0]["config"] == {"works": [False] * 6 + [True]}


@pytest.mark.parametrize("text, cause", [
    ("import absent", "ModuleNotFoundError: No module named 'absent'"), ("def extract_config(:", "SyntaxError"),
    ("import os; os._exit(7)", "Python ended with status 7"),
    ("def extract_config(data): return {'a': 'b' * (2 << 20)}", "its answer is longer than 1 MiB"),
    pytest.param("while True: pass", "it was stopped after 10 s", marks=pytest.mark.long)])
def test_a_failing_extractor_is_named_and_costs_nothing_else(judge, text, cause):
    run = judge({"Gopher.py": text})
    assert run.verdict == "malicious" and len(run.report["configs"]) == 2
    assert f"The extractor Gopher.py failed: {cause}" in " ".join(run.report["verdict"]["caveats"])
