"""ELF files for other processors."""
import struct

import pytest

from appliance import PROGRAMS

pytestmark = [pytest.mark.any_engine, pytest.mark.long, pytest.mark.usefixtures("iot_image")]


@pytest.mark.parametrize("processor", ["arm", "aarch64", "mips", "mipsel", "ppc", "riscv64"])
def test_a_static_program_is_reported_as_itself(appliance, processor):
    run = appliance.detonate(PROGRAMS / f"bot.{processor}", "--", "two words")
    path = f"/tmp/bot.{processor}"
    assert (run.run["image"]["name"], run.run["exit_code"], run.stdout) == ("iot", 5, "child\nLinux\n")
    assert run.tree() == [(None, "sample", path, [path, "two words"]), (1, "spawn", path, [path, "child"]),
                          (1, "spawn", "/usr/bin/uname", ["/usr/bin/uname", "-s"])]
    assert [process.get("emulator") for process in run.processes] == [processor, processor, None]
    assert run.changes() == {"/tmp/bot.pid": ["create", "write"]} and run.kept("/tmp/bot.pid") == b"1\n"
    assert run.connections() == [("tcp", "192.0.2.23", 48, 1, "connected")]
    assert run.actions() == [] and not [name for name in run.files if "qemu" in name]


def tiny_elf(machine, order, code):
    header = b"\x7fELF\1" + (b"\1" if order == "<" else b"\2") + b"\1" + bytes(9)
    header += struct.pack(f"{order}2H5I6H", 2, machine, 1, 0x10054, 52, 0, 0, 52, 32, 1, 0, 0, 0)
    segment = struct.pack(f"{order}8I", 1, 0, 0x10000, 0x10000, 0x54 + 2 * len(code), 0x54 + 2 * len(code), 5, 0x10000)
    return header + segment + struct.pack(f"{order}{len(code)}H", *code)


@pytest.mark.parametrize("processor, program", [  # clang has neither, so these are the words of exit(42)
    ("sh4", tiny_elf(42, "<", [0xe301, 0xe42a, 0xc311])), ("m68k", tiny_elf(4, ">", [0x7001, 0x722a, 0x4e40]))],
    ids=["sh4", "m68k"])
def test_superh_and_m68k_run(appliance, processor, program):
    run = appliance.detonate(appliance.file("tiny", program))
    assert (run.run["exit_code"], run.processes[0]["emulator"], run.verdict) == (42, processor, "clean")
    assert list(run.files) == ["/tmp/tiny"]


@pytest.mark.parametrize("processor", ["arm", "aarch64"])
def test_a_dynamic_program_finds_its_c_library(appliance, processor):
    run = appliance.detonate(PROGRAMS / f"dynamic.{processor}")
    assert (run.stdout, run.verdict, run.changes()) == ("dynamic\n", "clean", {})


def test_a_program_whose_loader_is_missing_is_not_cleared(appliance):
    program = (PROGRAMS / "dynamic.arm").read_bytes().replace(b"/lib/ld-linux", b"/lib/ld-other")
    run = appliance.detonate(appliance.file("dynamic", program))
    assert (run.run["outcome"], run.verdict) == ("not_executed", "inconclusive")


@pytest.mark.parametrize("processor", ["arm", "aarch64", "x86_64"])
def test_a_program_for_musl_runs(appliance, processor):
    run = appliance.detonate(PROGRAMS / f"musl.{processor}")
    assert (run.stdout, run.verdict, run.run["image"]["name"]) == ("dynamic\n", "clean", "iot")


def test_a_program_for_uclibc_runs_only_with_its_library(appliance):
    program = appliance.file("bot", (PROGRAMS / "musl.arm").read_bytes().replace(
        b"/lib/ld-musl-armhf.so.1", b"/lib/ld-uClibc.so.0\0\0\0\0"))
    assert "it is linked against uClibc" in appliance.detonate(program).run["reason"]
    # One C library will do for another here, since the program calls only what both have.
    copied = appliance.shell("cat /lib/ld-musl-armhf.so.1 >copy", "--image", "iot").kept("/tmp/copy")
    assert appliance.detonate(program, "--with", appliance.file("ld-uClibc.so.0", copied)).stdout == "dynamic\n"


def test_a_script_can_start_one_that_it_drops(appliance):
    encoded = (PROGRAMS / "bot.mipsel").read_bytes().hex()
    run = appliance.shell(f"perl -e 'print pack \"H*\", \"{encoded}\"' >b; chmod +x b; ./b child")
    assert run.report["sample"]["adapted"] == [
        "It first ran in server, which lacks an emulator for MIPS, so it was run again in iot."]
    assert run.stdout == "child\n" and run.tree()[-1][2:] == ("/tmp/b", ["./b", "child"])
