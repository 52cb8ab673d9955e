import hashlib
import os
import subprocess
from pathlib import Path
from types import SimpleNamespace

import pytest

pytest.register_assert_rewrite("appliance", "live", "rogue", "service")
from appliance import BUILD, DETONATOR, ROOT, SOURCES, Appliance, users_home  # noqa: E402
from rogue import Rogue, install  # noqa: E402
from servers import MISSING, Postgres, Store, make_site  # noqa: E402
from service import Receiver, Service  # noqa: E402


def pytest_addoption(parser):
    parser.addoption("--engine", choices=["kvm", "emulated"], default="emulated")
    parser.addoption("--long", action="store_true", help="also run the slow tests")
    parser.addoption("--home", type=Path, help="keep the snapshot in this folder, to save a boot next time")
    parser.addoption("--behaviours", type=Path, help="where the tests of each engine leave what the other's compare")
    parser.addoption("--passed", type=Path, help="note each test that passes here, and leave out those that have")
    parser.addoption("--update-reports", action="store_true", help="rewrite the expected reports of recorded runs")


def note_of(item):
    folder = item.config.getoption("passed")
    return folder and folder / hashlib.sha256(f"{item.config.getoption('engine')} {item.nodeid}".encode()).hexdigest()


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport(item):
    report = (yield).get_result()
    item.has_passed = getattr(item, "has_passed", True) and report.passed
    if report.when == "teardown" and item.has_passed and note_of(item):
        note_of(item).touch()


def pytest_sessionfinish(session):
    if session.exitstatus == pytest.ExitCode.NO_TESTS_COLLECTED and session.config.getoption("passed"):
        session.exitstatus = pytest.ExitCode.OK


def pytest_collection_modifyitems(config, items):
    kvm = config.getoption("engine") == "kvm"
    elsewhere = [item for item in items if kvm and item.get_closest_marker("any_engine")
                 or note_of(item) and note_of(item).exists()]
    config.hook.pytest_deselected(items=elsewhere)
    items[:] = [item for item in items if item not in elsewhere]
    for item in items:
        long = item.get_closest_marker("long") or (kvm and item.get_closest_marker("long_on_kvm"))
        if long and not config.getoption("long"):
            item.add_marker(pytest.mark.skip(reason="slow; ./detonate --test --long runs it"))


@pytest.fixture(scope="session")
def home(request, tmp_path_factory):
    """A state folder of the tests' own, which borrows the user's image and has a snapshot."""
    folder = request.config.getoption("home") or tmp_path_factory.mktemp("home")
    folder.mkdir(exist_ok=True)
    if not (folder / "images").exists():
        (folder / "images").symlink_to(users_home() / "images")
    Appliance(folder, request.config.getoption("engine"), tmp_path_factory.mktemp("first")).shell("true")
    return folder


def build(home, image):
    path = f"{ROOT}/tests/rig/path:{os.environ['PATH']}"
    result = subprocess.run([DETONATOR, "image", "build", image], capture_output=True, text=True,
                            env={**os.environ, "DETONATOR_HOME": str(home), "PATH": path})
    assert result.returncode == 0, result.stderr


@pytest.fixture(scope="session")
def iot_image(home):
    build(home, "iot")


@pytest.fixture(scope="session")
def windows_image(home):
    build(home, "windows")


@pytest.fixture(scope="session")
def desktop_image(home):
    build(home, "desktop")


@pytest.fixture(scope="session")
def developer_image(home):
    build(home, "developer")


@pytest.fixture
def reader(request, home, tmp_path):
    """An appliance that has no image but the usual one, whatever else was built."""
    (tmp_path / "home/images").mkdir(parents=True)
    for name in "images/server", "snapshots", "cache":
        (tmp_path / "home" / name).symlink_to(home / name)
    return Appliance(tmp_path / "home", request.config.getoption("engine"), tmp_path)


@pytest.fixture
def appliance(request, home, tmp_path):
    return Appliance(home, request.config.getoption("engine"), tmp_path)


@pytest.fixture(scope="session")
def dropper_run(request, home, tmp_path_factory):
    """One run of the shell dropper, for tests that only read it."""
    appliance = Appliance(home, request.config.getoption("engine"), tmp_path_factory.mktemp("dropper"))
    return appliance.detonate(SOURCES / "dropper.sh", "--net", "air-gapped", "--", "-x")


@pytest.fixture(scope="session")
def miner_run(request, home, tmp_path_factory):
    """Likewise for the imitation of a miner, on the simulated internet."""
    appliance = Appliance(home, request.config.getoption("engine"), tmp_path_factory.mktemp("miner"))
    return appliance.detonate(SOURCES / "miner-dropper.sh")


@pytest.fixture(scope="session")
def rogue_home(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("rogue")
    install(folder)
    rogue = Rogue(folder, request.config.getoption("engine"), tmp_path_factory.mktemp("first"))
    assert (result := rogue.call("run", rogue.script("true"))).returncode == 0, result.stderr
    return folder


@pytest.fixture
def rogue(request, rogue_home, tmp_path):
    return Rogue(rogue_home, request.config.getoption("engine"), tmp_path)


@pytest.fixture(scope="session")
def package(tmp_path_factory):
    folder = tmp_path_factory.mktemp("package")
    subprocess.run(["cpack", "-B", folder], cwd=BUILD, check=True, capture_output=True)
    return next(folder.glob("detonator_*_amd64.deb"))


@pytest.fixture
def service(request):
    """A service with a queue of its own, which the test starts. A parameter names its appliance's fixture."""
    with Service(request.getfixturevalue(getattr(request, "param", "appliance"))) as made:
        yield made


@pytest.fixture
def small_disk(tmp_path):
    """A file system of 24 MiB in a mount namespace: its path inside and outside, and a command that goes in."""
    folder = tmp_path / "small"
    folder.mkdir()
    holder = subprocess.Popen(
        ["unshare", "--mount", "sh", "-c", 'mount -t tmpfs -o size=24m small "$0" && echo && read -r _', folder],
        stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    if not holder.stdout.readline():
        holder.communicate()
        pytest.skip("it needs root, to mount a small file system in a namespace")
    yield SimpleNamespace(inside=folder, outside=Path(f"/proc/{holder.pid}/root{folder}"),
                          prefix=["nsenter", "--mount", "--target", str(holder.pid)])
    holder.communicate()


@pytest.fixture
def receiver():
    with Receiver() as made:
        yield made


@pytest.fixture(scope="session")
def postgres():
    if MISSING:
        pytest.skip(MISSING)
    with Postgres() as server:
        yield server


@pytest.fixture(scope="session")
def store(postgres):
    with Store() as server:
        yield server


@pytest.fixture
def site(postgres, store):
    return make_site(postgres, store)
