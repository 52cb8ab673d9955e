"""Recorded runs give their expected reports, byte for byte. No guest is needed. --update-reports rewrites those."""
import re
import tarfile

import pytest

from appliance import ROOT, Appliance

pytestmark = pytest.mark.any_engine
RECORDED = ROOT / "tests/recorded"


@pytest.mark.parametrize("name", sorted(path.stem for path in RECORDED.glob("*.json")))
def test_a_recorded_run_gives_its_report(request, tmp_path, name):
    with tarfile.open(RECORDED / f"{name}.tar.xz") as archive:
        archive.extractall(tmp_path / name)
    run = Appliance(tmp_path / "home", "emulated", tmp_path).analyse(tmp_path / name)
    # The digest of the rules would change every report whenever any rule changes.
    report = re.sub(r'"rules": "[0-9a-f]{64}"', '"rules": ""', (run.folder / "report.json").read_text(), count=1)
    # From version 0.17, json-c writes an empty list or object on one line.
    report = re.sub(r"(?m)^( *)(.*[\[{])([\]}],?)$", r"\1\2\n\1\3", report)
    if request.config.getoption("update_reports"):
        (RECORDED / f"{name}.json").write_text(report)
    assert report.splitlines(keepends=True) == (RECORDED / f"{name}.json").read_text().splitlines(keepends=True)


def test_ordinary_windows_programs_are_not_malicious(tmp_path):
    with tarfile.open(RECORDED / "ordinary-windows.tar.xz") as archive:
        archive.extractall(tmp_path / "runs")
    appliance = Appliance(tmp_path / "home", "emulated", tmp_path)
    runs = {folder.name: appliance.analyse(folder) for folder in (tmp_path / "runs").iterdir()}
    assert sum(bool(run.processes) for run in runs.values()) >= 20
    assert [name for name, run in runs.items() if run.verdict in ("suspicious", "malicious")] == []
