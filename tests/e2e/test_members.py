"""Nothing in an archive or a mail goes unseen: it is run, known to be inert, or listed as unexamined."""
import gzip
import lzma
import random
import subprocess
import zipfile

import pytest

from packing import lha, mail, mbox, rar, rar5, seven_zip_with_zstd, tarred, uuencoded, winmail, zipped
from service import script

pytestmark = pytest.mark.any_engine
ACT = "echo '@reboot root true' >/etc/cron.d/mark"
PAYLOAD, HARMLESS = {"pay.sh": script(ACT)}, {"ok.sh": b"#!/bin/sh\n"}
PNG = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\1\0\0\0\1\x08\0\0\0\0"
INERT = {"README.md": b"Start it so:\n\n    ./ok.sh --help\n\nIt prints nothing.\n", "logo.png": PNG, "empty": b"",
         "settings.json": b'{"colour": "blue"}\n', "LICENSE": b"Anyone may copy this.\n"}


def check_payload_ran(run):
    assert run.verdict == "suspicious" and "/etc/cron.d/mark" in run.changes(), run.summary


def treatments(run):
    return {member["path"]: member["treatment"] for member in run.report["sample"]["members"]}


def without_last_entry(content):
    """A zip of two members, whose directory lists only the first."""
    start, last, end = content.index(b"PK\1\2"), content.rindex(b"PK\1\2"), content.rindex(b"PK\5\6")
    counts = b"\1\0\1\0" + (last - start).to_bytes(4, "little")
    return content[:last] + content[end:end + 8] + counts + content[end + 16:]


HIDING_PLACES = {
    "a zip stored in a RAR": rar5({**PAYLOAD, "extra.zip": zipped(HARMLESS)}),
    "the first of two zips": zipped(PAYLOAD) + zipped(HARMLESS),
    "a zip's unlisted entry": without_last_entry(zipped({**HARMLESS, **PAYLOAD})),
    "after a tar's end": tarred(HARMLESS) + tarred(PAYLOAD),
    "after a RAR's end": rar(HARMLESS) + zipped(PAYLOAD),
    "after a gzip's end": gzip.compress(tarred(HARMLESS)) + rar5(PAYLOAD),
    "lzma": zipped({**HARMLESS, "x.tar.lzma": lzma.compress(tarred(PAYLOAD), lzma.FORMAT_ALONE)}),
    "LHA": lha({**HARMLESS, **PAYLOAD}),
    "7z with zstd": seven_zip_with_zstd("pay.sh", f"#!/bin/sh\n[ $SAMPLE_IN_TEST_GUEST ]&&{ACT}\n".encode()),
    "no #! line": zipped({**HARMLESS, "notes": script(ACT).split(b"\n", 1)[1]}),
    "a Mac's folder": zipped({**HARMLESS, "__MACOSX/._ok.sh": PAYLOAD["pay.sh"]}),
    "a From line": mbox(mail(PAYLOAD)),
    "a blank first line": b"\r\n" + mail(PAYLOAD),
    "an mbox's second mail": mbox(mail(HARMLESS), mail(PAYLOAD)),
    "winmail.dat": mail({**HARMLESS, "winmail.dat": winmail(PAYLOAD)}),
    "uuencode in a mail": mail(HARMLESS, "Here it is.\n" + uuencoded(PAYLOAD)),
    "uuencode alone": uuencoded(PAYLOAD).replace("`", " ").replace(" \n", "\n").encode(),
    "a mail with CR line ends": mail(PAYLOAD).replace(b"\r\n", b"\r"),
}


@pytest.mark.parametrize("place", HIDING_PLACES)
def test_a_payload_is_found(appliance, place):
    check_payload_ran(appliance.detonate(appliance.file("unknown", HIDING_PLACES[place])))


@pytest.mark.parametrize("command", ["bsdtar --format ar -cf", "bsdtar --lz4 -cf", "bsdtar --lzip -cf", "bsdtar -Zcf"])
def test_rarer_formats_are_opened(appliance, command):
    appliance.file("pay.sh", PAYLOAD["pay.sh"])
    subprocess.run(f"{command} unknown pay.sh", shell=True, cwd=appliance.scratch, check=True)
    check_payload_ran(appliance.detonate(appliance.scratch / "unknown"))


@pytest.mark.parametrize("command, text, kind", [
    ("zip -P Tr0ub4dor! a.zip", 'The password is "Tr0ub4dor!".', "plain"),
    ("7zz a -mhe -pplum-77 a.7z", "<p>Open it with&nbsp;<b>plum-77</b></p>", "html")])
def test_a_mails_words_are_tried_as_passwords(appliance, command, text, kind):
    appliance.file("pay.sh", PAYLOAD["pay.sh"])
    subprocess.run([*command.split(), "pay.sh"], cwd=appliance.scratch, check=True, capture_output=True)
    locked = (appliance.scratch / command.split()[-1]).read_bytes()
    check_payload_ran(appliance.detonate(appliance.file("mail.eml", mail({"papers": locked}, text, kind))))


def test_what_is_not_known_to_be_inert_is_listed(appliance):
    others = {"bill.ps": b"%!PS-Adobe-3.0\n", "blob": bytes(9),
              "cat.png": PNG + zipped(HARMLESS), "sums.csv": b"a,=cmd|'/c calc'!A0\n",
              "app.jar": zipped({"META-INF/MANIFEST.MF": "Main-Class: A\n"}).replace(b"PK\5\6", b"PK\5\7")}
    run = appliance.detonate(appliance.file("kit.zip", zipped({**HARMLESS, **INERT, **others})))
    assert run.verdict == "inconclusive" and "bill.ps (PostScript document" in run.summary
    listed = " ".join(run.report["sample"]["unexamined"])
    assert [name for name in {**INERT, **others} if name in listed] == list(others)


def test_inert_files_and_a_macs_metadata_leave_it_clean(appliance):
    metadata = {"__MACOSX/._ok.sh": b"\0\5\x16\7\0\2\0\0" + bytes(62)}
    run = appliance.detonate(appliance.file("kit.zip", zipped({**HARMLESS, **INERT, **metadata})))
    assert run.verdict == "clean" and treatments(run) == {"ok.sh": "run", **dict.fromkeys(INERT, "inert")}


def test_a_content_that_winmail_overwrites_is_a_doubt(appliance):
    run = appliance.detonate(appliance.file("winmail.dat", winmail(PAYLOAD) + winmail(HARMLESS)[31:]))
    assert run.verdict == "inconclusive" and "more than one content" in run.summary


def test_a_member_that_entry_leaves_out_is_listed(appliance):
    run = appliance.detonate(appliance.file("kit.zip", zipped({**HARMLESS, **PAYLOAD})), "--entry", "ok.sh")
    assert (run.verdict, run.report["sample"]["unexamined"]) == (
        "inconclusive", ["pay.sh was not run; --entry runs it"])


@pytest.mark.parametrize("text, kind, words", [
    ("See http://login.test/now", "plain", "a link that was not followed"),
    ("<form action=x>", "html", "its text has scripts, forms or objects")])
def test_a_harmless_attachment_does_not_clear_a_mails_text(appliance, text, kind, words):
    run = appliance.detonate(appliance.file("mail.eml", mail(HARMLESS, text, kind)))
    assert run.verdict == "inconclusive" and words in run.caveats()


def test_links_that_stay_inside_are_made_and_others_are_listed(appliance):
    content = tarred({"kit/run.sh": script("cat conf lib/a hard; ls"), "kit/conf.txt": b"one\n", "data/a": b"two\n"},
                     {"kit/conf": "conf.txt", "kit/lib": "../data", "kit/out": "../../etc", "kit/lib/far": "x"},
                     {"kit/hard": "data/a"})
    run = appliance.detonate(appliance.file("kit.tar", content))
    assert run.stdout.split() == ["one", "two", "two", "conf", "conf.txt", "hard", "lib", "run.sh"]
    assert run.report["sample"]["unexamined"] == ["its link kit/out leads outside, to ../../etc, and was left out"]


@pytest.mark.parametrize("name, content, words", [
    ("a.part1.rar", rar(PAYLOAD, archive_flags=1)[:-30], "one part of a split archive"),
    ("a.z01", b"PK\7\10" + zipped(PAYLOAD)[:60], "one part of a split archive"),
    ("a.7z.001", seven_zip_with_zstd("a", b"text")[:40], "first part of a split archive"),
    ("a.7z.002", bytes(range(256)), "later part of a split archive"),
    ("a.rar", rar5({"a": bytes(32)}, extra=bytes([36, 1, 0, 0, 15]) + bytes(32)), "encrypted RAR"),
], ids=lambda value: value if isinstance(value, str) and "." in value else "")
def test_a_split_or_encrypted_archive_is_named_as_that(appliance, name, content, words):
    run = appliance.detonate(appliance.file(name, content))
    assert run.verdict != "clean" and words in " ".join([run.run["reason"], *run.report["sample"]["unexamined"]])
    assert "damaged" not in run.summary


WRAPPERS = [zipped, tarred, rar, rar5, lha, mail, winmail, lambda files: zipped(files, zipfile.ZIP_STORED),
            lambda files: gzip.compress(tarred(files)), lambda files: uuencoded(files).encode(),
            lambda files: mbox(mail(files)), lambda files: zipped(files) + zipped(HARMLESS)]


@pytest.mark.parametrize("seed", [pytest.param(seed, marks=[pytest.mark.long] * (seed > 5)) for seed in range(60)])
def test_a_payload_at_a_random_place_is_never_clean(appliance, seed):
    dice = random.Random(seed)
    name, content = dice.choice(["pay.sh", "pay", "pay.txt", "pay.png"]), PAYLOAD["pay.sh"]
    for level in range(dice.randint(1, 2 + seed % 2)):
        files = [(name, content), *dice.sample([*HARMLESS.items(), *list(INERT.items())[:2]], dice.randint(0, 3))]
        dice.shuffle(files)
        name, content = f"level-{level}", dice.choice(WRAPPERS)(dict(files))
    check_payload_ran(appliance.detonate(appliance.file(name, content)))
