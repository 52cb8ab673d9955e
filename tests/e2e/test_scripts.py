"""The code that interpreters really run."""
import base64
import gzip
import shlex

import pytest

from appliance import MARKER

pytestmark = pytest.mark.any_engine
LAST = "unset HISTFILE; : http://deep.badhost.test/x stratum+tcp://pool.test:3333"


def encoded(text):
    return base64.b64encode(text.encode()).decode()


def layers(run):
    return [(each["language"], each["source"], each["text"].strip()) for each in run.report["scripts"][1:]]


def test_the_last_of_five_layers_is_shown_and_judged(appliance):
    fifth = f'eval "$(echo {encoded(LAST)} | base64 -d)"'
    fourth = f"open P, '|sh'; print P pack 'H*', '{fifth.encode().hex()}'; close P"
    third = f"import subprocess; subprocess.run(['perl'], input=bytes.fromhex('{fourth.encode().hex()}'))"
    second = "python3 -c " + shlex.quote(f"import base64; exec(base64.b64decode('{encoded(third)}'))")
    run = appliance.shell(f"echo {base64.b64encode(gzip.compress(second.encode())).decode()} | base64 -d | zcat | bash")
    scripts = run.report["scripts"]
    texts = [each["text"].strip() for each in scripts]
    layers = [second, third, fourth, fifth, LAST]
    assert [text for text in texts if text in layers] == layers
    assert (scripts[1]["encoding"], scripts[-1]["encoding"], scripts[-1]["layer"]) == ("base64, gzip", "base64", 7)
    assert {"history_turned_off", "decoded_layer_run"} <= {each["name"] for each in run.report["signatures"]}
    assert ("Mining_Pool_Address", "script", scripts[-1]["sha256"]) in {
        (match["rule"], match["where"], match["target"]) for match in run.report["yara"]}
    assert ("http://deep.badhost.test/x", "script") in {(row["value"], row["role"]) for row in run.report["iocs"]}


def test_each_way_of_giving_code_is_seen_and_data_is_not(appliance):
    run = appliance.shell("""a=1; eval "echo dash$a"
bash -c 'eval "echo bash$0"; source <(echo echo sourced$0); while read -r line; do :; done < <(echo data)' 2
echo "echo piped$a" | sh; echo data | sh -c 'read -r line'
perl -e 'eval "print " . 3'; python3 -c 'import collections; collections.namedtuple("a", "b"); eval("4" + "5")'""")
    assert [each for each in layers(run) if each[1] != "argument"] == [
        ("sh", "eval", "echo dash1"), ("bash", "eval", "echo bash2"), ("bash", "input", "echo sourced2"),
        ("sh", "input", "echo piped1"), ("perl", "eval", "print 3"), ("python", "eval", "45")]
    assert run.stdout == "dash1\nbash2\nsourced2\npiped1\n3"


@pytest.mark.parametrize("shell", ["sh", "bash"])
def test_built_in_commands_have_their_expanded_arguments(appliance, shell):
    sample = appliance.file("a", f'#!/bin/{shell}\n[ "${MARKER}" = 1 ] || exit 99\n'
                            "a=HIST; unset ${a}FILE; export B=$a; trap 'echo x' INT; alias c=d; echo $-")
    run = appliance.detonate(sample)
    assert [detail for action, detail, _ in run.actions() if action == "builtin"] == [
        "unset HISTFILE", "export B=HIST", "trap echo x INT", "alias c=d"]
    assert "x" not in run.stdout and not run.run["stderr"]


def test_a_flood_of_evals_hides_no_long_one(appliance):
    run = appliance.shell('n=0; while [ $n -lt 5200 ]; do n=$((n + 1)); eval "a=$n"; done\n'
                          'eval ": $(head -c 40000 /dev/zero | tr -c x x) end"')
    assert run.report["scripts"][-1]["text"] == f": {'x' * 40000} end"
    assert "some evaluated code or built-in commands not recorded" in run.run["truncated"]
