"""Users' own images: imports, recipes and their upkeep."""
import gzip
import json
import os
import shutil

import pytest

import oci
from appliance import PROGRAMS, ROOT, Appliance, users_home

pytestmark = pytest.mark.any_engine


@pytest.fixture
def own(tmp_path, home):
    """A state folder with a copy of the default image, to which others can be added."""
    shutil.copytree(users_home() / "images/server", tmp_path / "home/images/server")
    return Appliance(tmp_path / "home", "emulated", tmp_path)


def build_in_rig(appliance, name):
    return appliance.call("image", "build", name, HOME=os.environ["HOME"],
                          PATH=f"{ROOT}/tests/rig/path:{os.environ['PATH']}")


def succeed(appliance, *arguments):
    result = appliance.call("image", *arguments)
    assert result.returncode == 0, result.stderr
    return result.stdout


def listed(appliance):
    return {row["name"]: row for row in json.loads(succeed(appliance, "list", "--json"))}


def test_an_imported_oci_image_detonates_a_sample(own):
    lower = {**oci.busybox_root(), "srv/gone": b"1", "srv/kept": b"1", "srv/emptied/old": b"1", "lib": "srv"}
    upper = {"srv/.wh.gone": b"", "srv/emptied/.wh..wh..opq": b"", "srv/emptied/new": b"2", "srv/kept": b"upper\n",
             "lib/linked": b"2"}
    own.file("shop.tar", oci.tar(oci.layout([lower, upper], ["STAGE=production"], attested=True)))
    digest = succeed(own, "import", "shop", "shop.tar").split()[1]

    run = own.shell("ls /srv /srv/emptied; cat /srv/kept; echo $STAGE; wget -qO /srv/page http://a.test/b",
                    "--image", "shop")
    assert run.stdout == "/srv:\nemptied\nkept\nlinked\n\n/srv/emptied:\nnew\nupper\nproduction\n"
    assert (run.run["image"]["name"], run.run["image"]["digest"]) == ("shop", digest)
    assert list(run.changes()) == ["/srv/page"] and run.network["http"][0]["url"] == "http://a.test/b"
    assert own.detonate(PROGRAMS / "dropper-dynamic", "--image", digest[:12]).run["reason"].endswith(
        "ld-linux-x86-64.so.2 is not in the guest")

    images = listed(own)
    assert (images["shop"]["runs"], images["server"]["runs"], images["windows"]["digest"]) == (2, 0, None)
    succeed(own, "remove", "shop")
    assert "shop" not in listed(own) and not list(own.home.glob("snapshots/shop-emulated"))
    assert own.analyse(run.folder).run["image"]["digest"] == digest


@pytest.mark.long
def test_a_root_in_a_tarball_is_imported(own):
    own.file("root.tgz", gzip.compress(oci.tar({f"./rootfs/{name}": it for name, it in oci.busybox_root().items()})))
    succeed(own, "import", "plain", "root.tgz")
    assert own.shell("id", "--image", "plain", "--user", "user").stdout.startswith("uid=1000(user)")


@pytest.mark.long
@pytest.mark.parametrize("spoil, cause", [
    (lambda files: {name: content + b" " * ("blobs" in name) for name, content in files.items()}, "is damaged"),
    (lambda _: oci.layout([{"etc": None}], architecture="arm64"), "the image is for arm64"),
    (lambda _: {"notes.txt": b"a"}, "neither an image nor a root"),
])
def test_a_bad_import_names_its_cause_and_leaves_nothing(own, spoil, cause):
    own.file("bad.tar", oci.tar(spoil(oci.layout([{"etc": None}]))))
    result = own.call("image", "import", "bad", "bad.tar")
    assert result.returncode != 0 and cause in result.stderr and "bad" not in listed(own)


@pytest.fixture
def lab(tmp_path):
    """A state folder with no image at all."""
    return Appliance(tmp_path / "lab", "emulated", tmp_path)


def test_an_exported_image_runs_in_another_state_folder(own, lab):
    succeed(own, "build")
    exported = succeed(own, "export", "server", "./-the image.tar")
    assert succeed(lab, "import", "server", "./-the image.tar") == exported
    assert succeed(lab, "build") == exported and list(listed(lab)) == list(listed(own))
    run = lab.shell("echo carried")
    assert (run.stdout, run.run["image"]["digest"]) == ("carried\n", exported.split()[1])


@pytest.mark.parametrize("spoil, cause", [
    (lambda file: (file.seek(100_000_000), file.write(b"spoilt")), 'its file "root" does not fit its digest'),
    (lambda file: (file.seek(file.read(4096).index(b'"sha256": "') + 11), file.write(b"x")), "its manifest does not"),
    (lambda file: file.truncate(100_000_000), 'its file "root" cannot be unpacked'),
])
def test_a_damaged_export_is_refused(own, lab, spoil, cause):
    succeed(own, "export", "server", "server.tar")
    with open(own.scratch / "server.tar", "r+b") as file:
        spoil(file)
    result = lab.call("image", "import", "carried", "server.tar")
    assert result.returncode != 0 and cause in result.stderr and "carried" not in listed(lab)


@pytest.mark.parametrize("name, path, cause", [
    ("windows", "a.tar", 'there is no built image "windows"'), ("server", "absent/a.tar", "No such file"),
    ("server", ".", "is not a file")])
def test_a_failed_export_names_its_cause(own, name, path, cause):
    result = own.call("image", "export", name, path)
    assert result.returncode != 0 and cause in result.stderr and not list(own.scratch.glob("*.tar*"))


def test_a_build_asks_the_configured_mirror(own):
    own.file("home/detonator.conf", f"\ufeffMirror = file:{own.scratch}/debian/ \r\n")
    assert own.call("image", "build", "iot").returncode == 3
    assert (own.home / "downloads/iot/sources.list").read_text() == (
        f"deb file:{own.scratch}/debian/ trixie main\n"
        f"deb file:{own.scratch}/debian-security trixie-security main\n")


def write_recipe(appliance, files):
    for name, content in files.items():
        (appliance.scratch / "office" / name).parent.mkdir(parents=True, exist_ok=True)
        appliance.file(f"office/{name}", content)


@pytest.mark.parametrize("text, cause", [
    ("pakages = tree", 'line 1: there is no setting "pakages"'),
    ("format = 1\nusers = a;b", "line 2: users is \"a;b\", but must be names of users"),
    ("memory = 64", "from 128 to 3072"),
    ("format = 2", "format"),
    ("base = office", "go round in a circle"),
    ("base = absent", 'there is no image "absent"'),
])
def test_a_mistake_in_a_recipe_is_named(appliance, text, cause):
    write_recipe(appliance, {"recipe.conf": text})
    result = appliance.call("image", "build", "./office")
    assert result.returncode == 2 and cause in result.stderr


@pytest.mark.long
def test_a_recipe_furnishes_an_image_and_a_rebuild_disturbs_no_run(own):
    write_recipe(own, {"recipe.conf": "\ufeffPackages = tree\r\n users=Finance, ops\r\nHost-Name = ledger-01\r\n",
                       "files/etc/motd": "first\n", "setup.sh": "echo made >/etc/made\r\n",
                       "decoys/home/finance/pay roll.csv": "a,b\n", "decoys/root/.aws/credentials": "[default]\n"})
    assert (built := build_in_rig(own, "./office")).returncode == 0, built.stderr
    first = built.stdout.split()[1]
    run = own.shell("hostname; tree --version >/dev/null && cat /etc/motd /etc/made; stat -c %U /home/*/*.csv",
                    "--image", "office")
    assert (run.stdout, run.verdict) == ("ledger-01\nfirst\nmade\nfinance\n", "clean")
    run = own.shell("cd; cat *.csv; echo >>pay*.csv; mv pay\\ roll.csv a; rm -f /root/.aws/credentials",
                    "--image", "office", "--user", "finance")
    assert {"decoy_read", "decoy_changed"} <= {signature["name"] for signature in run.report["signatures"]}
    run = own.shell("rm /root/.aws/credentials", "--image", "office")
    assert run.report["signatures"][0]["name"] == "decoy_deleted"

    process, folder = own.start(own.script("sleep 30; cat /etc/motd /usr/bin/tree | head -1"), "--image", "office",
                                "--real-time")
    write_recipe(own, {"files/etc/motd": "second\n"})
    rebuild = build_in_rig(own, "office")
    assert "resuming with the packages" in rebuild.stderr and "configuring" not in rebuild.stderr
    second = rebuild.stdout.split()[1]
    during = own.finish(process, folder)
    assert (during.stdout, during.run["image"]["digest"]) == ("first\n", first) and second != first
    assert {"office", f"office@{first[:12]}"} <= listed(own).keys()
    assert own.shell("cat /etc/motd", "--image", "office").stdout == "second\n"
    assert own.shell("cat /etc/motd", "--image", first).stdout == "first\n"


@pytest.mark.long
def test_a_failed_build_resumes_and_leaves_dpkg_a_sound_database(own):
    # These have a diversion, a trigger of their own, owners, a setgid file and configuration files.
    write_recipe(own, {"recipe.conf": "packages = zutils fontconfig screen nginx-light", "setup.sh": "exit 7"})
    result = build_in_rig(own, "./office")
    assert result.returncode == 3 and "its setup.sh ended with status 7" in result.stderr
    write_recipe(own, {"setup.sh": "true"})
    result = build_in_rig(own, "./office")
    assert result.returncode == 0 and "resuming" in result.stderr and "unpacking" not in result.stderr
    run = own.shell("""dpkg --audit; dpkg -l | tail -n +6 | grep -v ^ii; dpkg -S /usr/bin/screen
dpkg --verify zutils screen nginx-common fontconfig | grep -v /usr/share/
zcat --version | grep -o zutils; systemctl is-active nginx; grep -c fontconfig /var/lib/dpkg/triggers/File
dpkg --purge screen >/dev/null; ls /usr/bin/screen /etc/screenrc""", "--image", "office")
    assert run.stdout == "screen: /usr/bin/screen\nzutils\nactive\n3\n"


def test_an_image_that_is_not_built_is_named_with_its_command(own):
    for sample, image in ("idle-64.exe", "windows"), ("bot.mips", "iot"):
        run = own.detonate(PROGRAMS / sample)
        assert (run.run["outcome"], run.verdict) == ("not_executed", "inconclusive")
        assert run.run["reason"].endswith(f"run: detonator image build {image}")
