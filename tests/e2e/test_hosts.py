"""What differs between computers: the self-test, missing programs, old systems and AppArmor."""
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from appliance import BUILD, ROOT

STEPS = ["harmless", "dropper", "revert", "sleep", "isolation", "restore"]


def replacing(path, replacement):
    """The start of a command that sees another file at that path."""
    if os.geteuid() != 0:
        pytest.skip("replacing a file of the system needs root")
    return ["unshare", "--mount", "sh", "-c", 'mount --bind "$0" "$1" && shift && exec "$@"', replacement, path]


@pytest.mark.long_on_kvm
def test_the_self_test_passes_whatever_the_settings(appliance):
    result = appliance.call("doctor", "--self-test", DETONATOR_USER="user", DETONATOR_REAL_TIME="yes")
    assert result.returncode == 0, result.stdout
    assert re.findall(r"^ok +(\S+)", result.stdout, re.MULTILINE)[-len(STEPS):] == STEPS
    assert re.search(r"Detonator [\d.]+ on \w.*, Linux \d.*\n.*, family \d+, model \d+", result.stdout)


@pytest.mark.any_engine
def test_the_self_test_fails_when_a_sample_misbehaves(appliance):
    copy = appliance.scratch / "copy"
    for part in "bin", "libexec", "share":
        shutil.copytree(BUILD / part, copy / part)
    samples = copy / "share/detonator/self-test"
    (samples / "revert.sh").write_text("#!/bin/sh\n: >/etc/self-test-mark\n" + (samples / "revert.sh").read_text())
    (samples / "isolation.sh").write_text("#!/bin/sh\necho 'it tried 4 connections'\n")
    result = subprocess.run([copy / "bin/detonator", "doctor", "--self-test"], env=appliance.environment,
                            capture_output=True, text=True)
    assert result.returncode == 3 and re.findall(r"^FAIL +(\S+)", result.stdout, re.MULTILINE) == STEPS[2:5:2]
    assert "a mark of the earlier run" in result.stdout and "0 connections were recorded" in result.stdout


@pytest.mark.any_engine
def test_a_missing_7zip_is_named(appliance):
    appliance.file("kit.sh", "#!/bin/sh\necho hello\n")
    subprocess.run("7zz a -pinfected a.7z kit.sh".split(), cwd=appliance.scratch, check=True, capture_output=True)
    appliance.prefix = [word for path in ("/usr/bin/7zz", "/usr/lib/7zip/7zz") if Path(path).exists()
                        for word in replacing(path, "/dev/null")]
    assert re.search(r"FAIL +programs .*\n +/usr/bin/7zz", appliance.call("doctor").stdout)
    run = appliance.detonate(appliance.scratch / "a.7z")
    assert run.verdict == "inconclusive" and "/usr/bin/7zz, which is not installed" in run.run["reason"]


@pytest.mark.any_engine
@pytest.mark.parametrize("name", ["Debian 11", "Ubuntu 22.04"])
def test_an_old_system_is_refused_by_name(appliance, name):
    identity, version = name.lower().split()
    release = appliance.file("os-release", f'PRETTY_NAME="{name}"\nID={identity}\nVERSION_ID="{version}"\n')
    result = subprocess.run([*replacing("/etc/os-release", release), ROOT / "detonate", "--set-up"],
                            capture_output=True, text=True)
    assert (result.returncode, result.stderr) == (
        3, f"detonate: Detonator needs Debian 12, Ubuntu 24.04 or later, and {name} is too old\n")


@pytest.mark.any_engine
def test_apparmor_accepts_the_profile(tmp_path):
    if not Path("/etc/apparmor.d/abi/4.0").exists():
        pytest.skip("AppArmor 4 is not installed")
    script = tmp_path / 'an {odd}, "prefix"/share/detonator/apparmor-profile.sh'
    script.parent.mkdir(parents=True)
    profile = subprocess.check_output([shutil.copy(BUILD / "share/detonator/apparmor-profile.sh", script)])
    assert b"userns," in profile
    subprocess.run(["/usr/sbin/apparmor_parser", "--skip-kernel-load", "--skip-cache"], input=profile, check=True)


@pytest.mark.long
@pytest.mark.any_engine
def test_debian_13_is_a_host():
    if os.geteuid() != 0:
        pytest.skip("making a root needs root")
    result = subprocess.run([ROOT / "tests/hosts/run", "trixie"], capture_output=True, text=True)
    assert result.returncode == 0, result.stdout[-3000:] + result.stderr[-3000:]
    assert re.search(r"Debian GNU/Linux 13 \(trixie\), Linux \S+deb13", result.stdout)
    assert re.findall(r"^ok +restore .* the (\w+) engine", result.stdout, re.MULTILINE) == ["emulated", "kvm"]
