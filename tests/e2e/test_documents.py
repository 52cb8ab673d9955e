"""Mails and documents that are read with no guest, and recorded runs of those that the desktop image opens."""
import base64
import json
import mailbox
import tarfile
import zlib

import pytest
import yaml

import documents as made
from appliance import ROOT, Appliance, wait_until
from browser import Page, Tab
from lures import LURES, SCAN, SCRIPT, check

pytestmark = pytest.mark.any_engine
URL = "http://a.test/x"
CODE = made.qr_code(URL)
HARMLESS = "#!/bin/sh\ntrue\n"
OBJECT = made.compound({"\1Ole10Native": made.packaged("a.sh", HARMLESS)})
DATA = base64.b64encode(HARMLESS.encode()).decode()


def linking(target, text="here", **headers):
    return made.mail(html=f'<a href="{target}">{text}</a>', **headers)


def acting(action):
    return made.pdf(catalog=f"/OpenAction << {action} >>")


def with_macro(source):
    return made.word(macro=made.vba_project(source))


def name_of(value):
    return value if isinstance(value, str) and len(value) < 24 else ""


def read(reader, name, content, *options):
    return reader.detonate(reader.file(name, content), *options)


def recorded(tmp_path, name):
    with tarfile.open(ROOT / f"tests/recorded/lure-{name}.tar.xz") as archive:
        archive.extractall(tmp_path / name)
    return Appliance(tmp_path / "home", "emulated", tmp_path).analyse(tmp_path / name)


@pytest.mark.parametrize("name, content", [
    ("a.eml", made.mail("See you on Monday.", "<p>See you on <b>Monday</b>.<a href='mailto:a@b.test'>Reply</a>")),
    ("a.eml", made.mail(attachments={"a.pdf": made.pdf(), "a.xlsx": made.excel(), "a.txt": "Thank you"})),
    ("a.msg", made.outlook_mail("Hello", "See you on Monday.", {"a.docx": made.word()})), ("a.pdf", made.pdf()),
    ("form.pdf", acting('/S /JavaScript /JS (AFNumber_Format\\(2, 0, 0, 0, "", true\\);)')), ("a.docx", made.word()),
    ("a.xlsx", made.excel()), ("a.doc", made.old_word("Dear customer")), ("a.rtf", made.rtf()),
    ("a.odt", made.open_document()), ("a.html", "<h1>Hello</h1><a href='#top'>Top</a>"), ("a.png", made.qr_code("42")),
    ("a.svg", '<svg xmlns="http://www.w3.org/2000/svg"><rect width="9" height="9"/></svg>'),
    ("a.ics", "BEGIN:VCALENDAR\r\nSUMMARY:Lunch\r\nEND:VCALENDAR\r\n"), ("a.zip", made.zipped({"a.pdf": made.pdf()})),
    ("no-suffix", made.word())], ids=name_of)
def test_a_harmless_document_is_clean_with_no_guest(reader, name, content):
    run = read(reader, name, content)
    assert (run.verdict, run.run["outcome"], run.processes) == ("clean", "completed", []), run.summary


@pytest.mark.parametrize("name, content, how", [
    ("a.eml", made.mail(f"See {URL}."), "text"), ("a.eml", linking("http:\\\\a.te\tst/x"), "link"),
    ("a.eml", made.mail(html=f"<!--[if mso]><v:roundrect href='{URL}'></v:roundrect><![endif]-->"), "link"),
    ("a.eml", made.mail(html=f"<img src='{URL}'>"), "resource"),
    ("a.eml", made.mail(attachments={"a.png": CODE}), "qr"),
    ("a.eml", made.mail(html=f"<img src='data:image/png;base64,{base64.b64encode(CODE).decode()}'>"), "qr"),
    ("a.msg", made.outlook_mail("a", f"See {URL}"), "text"), ("a.pdf", acting(f"/S /URI /URI ({URL})"), "link"),
    ("a.pdf", made.pdf(URL), "text"), ("late.pdf", made.pdf(drawings=[""] * 9 + [made.drawn_qr_code(URL)]), "qr"),
    ("a.pdf", acting(f"/S /SubmitForm /F << /FS /URL /F ({URL}) >>"), "form"),
    ("a.docx", made.word(related=[("hyperlink", URL)]), "link"),
    ("a.docx", made.word(parts={"word/media/a": CODE}), "qr"),
    ("a.docx", made.word(markup=made.word_field("HYPER", f'LINK "{URL}"')), "link"),
    ("a.docx", made.word(related=[("oleObject", URL)]), "external"),
    ("a.xlsx", made.excel([f'HYPERLINK("{URL}")']), "link"),
    ("a.doc", made.old_word(f'\x13HYPERLINK "{URL}"\x14a\x15'), "link"),
    ("a.rtf", made.rtf('{\\field{\\*\\fldinst HYPERLINK "h\\\'74tp://\\u97?.test/x"}}'), "link"),
    ("a.rtf", made.rtf("{\\pict\\pngblip " + CODE.hex() + "}"), "qr"), ("a.one", made.onenote(CODE), "qr"),
    ("a.odt", made.open_document(f'<text:a xlink:href="{URL}">a</text:a>'), "link"), ("a.png", CODE, "qr"),
    ("a.html", f"<a href='{URL}'>a</a>", "link"),
    ("a.html", f"<meta http-equiv=refresh content='0; URL={URL}'>", "redirect"),
    ("wide.html", f"<a href='{URL}'>a</a>".encode("utf-16"), "link"), ("a.svg", made.qr_code(URL, "SVG"), "qr"),
    ("a.url", f"\ufeff[InternetShortcut]\r\nurl = {URL}\r\n", "link"),
    ("a.ics", "BEGIN:VCALENDAR\r\nDESCRIPTION:Join\\nhttp://a.t\r\n est/x\r\n", "text")], ids=name_of)
def test_a_link_is_an_indicator_and_is_never_clean(reader, name, content, how):
    run = read(reader, name, content)
    assert [(link["url"], link["how"]) for each in run.report["documents"] for link in each["links"]] == [(URL, how)]
    (indicator,) = [each for each in run.report["iocs"] if each["type"] == "url"]
    assert indicator["value"] == URL and (how == "resource" or run.report["chain"][indicator["step"]]["name"] == URL)
    assert run.verdict == "inconclusive" and f"not followed: {URL}" in run.caveats()


def test_a_mail_has_its_headers_links_and_picture(reader):
    wrapped = ["https://eur01.safelinks.protection.outlook.com/?url=https%3A%2F%2Fone.test%2Fa%3Fb%3D1&data=05",
               "https://urldefense.proofpoint.com/v2/url?u=https-3A__two.test_a-2Db&d=Dw",
               "https://urldefense.com/v3/__https://three.test/a*b**Ac__;IysrIQ!!x$"]
    run = read(reader, "a.eml", made.mail(
        html="".join(f'<a href="{url}">Link <b>{number}</b></a>' for number, url in enumerate(wrapped)),
        Subject="Überfällig", Reply_To="other@else.test", attachments={"scan.pdf": SCAN},
        Received=["from b.test by mx.receiver.test; Tue, 2 Jan 2024 10:00:01 +0000",
                  "from a.test (a.test [192.0.2.4]) by b.test; Tue, 2 Jan 2024 10:00:00 +0000"],
        Authentication_Results=["mx.receiver.test; spf=softfail smtp.mailfrom=a.test; dkim=none; dmarc=FAIL",
                                "forged.test; spf=pass; dkim=pass; dmarc=pass"]))
    mail = run.report["mail"]
    assert [mail[key] for key in ("from", "from_name", "reply_to", "subject", "spf", "dkim", "dmarc")] == [
        "accounts@sender.test", "Accounts", "other@else.test", "Überfällig", "softfail", "none", "fail"]
    assert [(hop["from"], hop["address"], hop["by"]) for hop in mail["received"]] == [
        ("a.test", "192.0.2.4", "b.test"), ("b.test", None, "mx.receiver.test")]
    assert [(link["url"], link["text"], link["wrapped"]) for link in mail["links"]] == [
        ("https://one.test/a?b=1", "Link 0", wrapped[0]), ("https://two.test/a-b", "Link 1", wrapped[1]),
        ("https://three.test/a#b++c", "Link 2", wrapped[2])]
    assert run.chain()[:3] == ["submitted mail a.eml", " attachment document scan.pdf", "  qr url https://short.test/a"]
    assert [base64.b64decode(each["pictures"][0])[:4] for each in run.report["documents"]] == [b"\x89PNG"] * 2


FINDINGS = [
    ("a.eml", made.mail(From="a@xn--pypal-4ve.test"), "sender_homograph"),
    ("a.eml", made.mail(From="a@recelver.test"), "sender_homograph"),
    ("a.eml", made.mail(From="a@reciever.test"), "sender_look_alike"), ("a.eml", made.mail(From="a@receiver.test"), ""),
    ("a.eml", made.mail(From="PayPal Support <a@b.test>"), "sender_claims_brand"),
    ("a.eml", made.mail(From="PayPal <a@mail.paypal.com>"), ""),
    ("a.eml", made.mail(From="Chase Miller <a@b.test>"), ""),
    ("a.eml", made.mail(Authentication_Results="a; dmarc=fail; dkim=fail"), "dmarc_failed spf_or_dkim_failed"),
    ("a.eml", made.mail(Reply_To="a@else.test"), "replies_go_elsewhere"),
    ("a.eml", linking(URL, "https://bank.test/login"), "link_text_deceives"),
    ("a.eml", linking(URL, "shop.com"), "link_text_differs"),
    ("a.eml", linking("http://www.a.test/", "https://a.test"), ""), ("a.eml", linking(URL, "report.pdf"), ""),
    ("a.pdf", made.pdf("www.paypal.com", annotation=f"/A << /S /URI /URI ({URL}) >>"), "link_text_deceives"),
    ("a.eml", linking("http://paypa1.test/"), "link_homograph"),
    ("a.eml", linking("http://paypal.com.a.test/"), "link_look_alike"),
    ("a.eml", linking("http://secure-paypal.test/"), "link_look_alike"),
    ("a.eml", linking("http://apple-pie.test/"), ""),
    ("a.eml", linking("http://bank.test@a.test/"), "link_hides_host"), ("a.png", CODE, "link_in_qr_code"),
    ("a.eml", linking("http://a.test/a.exe"), "link_to_program"),
    ("a.eml", linking("file://192.0.2.1/a"), "link_to_file_share"),
    ("a.docx", made.word(related=[("oleObject", "mhtml:http://a.test/a.html!x")]), "link_to_dangerous_handler"),
    ("a.docx", made.word(related=[("attachedTemplate", URL)]), "remote_template"),
    ("a.rtf", made.rtf("{\\*\\template " + URL + "}"), "remote_template"),
    ("a.docx", made.word(related=[("attachedTemplate", "file:///C:\\Templates\\Normal.dotm")]), ""),
    ("a.docm", with_macro('Sub AutoOpen()\nShell "calc"\nEnd Sub'), "macro_starts_program"),
    ("a.docm", with_macro('Sub AutoOpen()\nShell "mshta " & x\nEnd Sub'), "macro_starts_program macro_loader"),
    ("a.xls", made.old_excel("calc"), "xlm_starts_program"),
    ("a.xlsm", made.excel(parts={"xl/a.xml": made.cells("macrosheet", ["FORMULA(CHAR(61),B1)"])}), "xlm_writes_itself"),
    ("a.docx", made.word(markup=made.word_field("DD", "EAUTO cmd /c calc")), "dde_present dde_starts_program"),
    ("a.doc", made.old_word("\x13DDEAUTO cmd\x15"), "dde_present dde_starts_program"),
    ("a.xlsx", made.excel(["Rates|Euro!A1"]), "dde_present"),
    ("a.pdf", acting("/S /Launch /Win << /F (cmd) /P (/c calc) >>"), "action_starts_command"),
    ("a.url", "[InternetShortcut]\nURL=file://10.0.0.1/a.dll", "shortcut_to_remote_program action_opens_program"),
    ("a.pdf", acting("/S /JavaScript /JS (eval\\(unescape\\(a\\)\\))"), "pdf_javascript_attacks"),
    ("a.rtf", made.rtf(made.rtf_object("Equation.3", b"cmd.exe /c calc")), "equation_holds_command"),
    ("a.pdf", made.pdf_holding("a.hta", "<p>"), "document_holds_program"),
    ("a.eml", made.mail(attachments={"a.hta": "<p>"}), "program_attached"),
    ("a.html", made.assembling_page("a.zip", made.zipped({"a.txt": "Hello"})), "page_holds_file"),
    ("a.html", made.login_page(URL), "file_asks_for_password"),
    ("a.svg", '<svg><script>location.href = atob("YQ==")</script></svg>', "svg_moves_on")]


@pytest.mark.parametrize("name, content, expected", FINDINGS, ids=name_of)
def test_reading_gives_exactly_these_findings(reader, name, content, expected):
    assert read(reader, name, content).findings() == set(expected.split())


def test_every_rule_about_documents_is_tested():
    rules = [rule for path in (ROOT / "reports/rules/sigma/documents").glob("*.yml")
             for rule in yaml.safe_load_all(path.read_text()) if rule["level"] != "informational"]
    tested = {name for *_, names in FINDINGS for name in names.split()}
    assert {rule["name"] for rule in rules} == tested.union(*(lure.findings for lure in LURES.values()))


@pytest.mark.parametrize("name, content, path", [
    ("a.pdf", made.pdf_holding("..\\\\a.sh", HARMLESS), "a.sh"),
    ("a.pdf", made.pdf() + HARMLESS.encode(), "after-the-end"),
    ("a.docx", made.word(parts={"word/embeddings/a.bin": OBJECT}), "a.sh"),
    ("a.docx", made.word(parts={"word/media/image1.png": HARMLESS}), "image1.png"),
    ("a.rtf", made.rtf(made.rtf_object("Package", made.packaged("a.sh", HARMLESS))), "a.sh"),
    ("a.one", made.onenote(HARMLESS), "embedded-1.sh"),
    ("a.msg", made.outlook_mail("a", "b", {"a.sh": HARMLESS}), "a.sh"),
    ("a.html", f"<a download='a.sh' href='data:;base64,{DATA}'>a</a>", "a.sh"),
    ("a.ics", f"BEGIN:VCALENDAR\nATTACH;ENCODING=BASE64;X-FILENAME=a.sh:{DATA}\n", "a.sh"),
    ("a.desktop", "#!/usr/bin/env xdg-open\n[Desktop Entry]\nExec=sh -c 'true\\s&& true' %U\n", "command.sh")],
                         ids=name_of)
def test_an_embedded_file_is_detonated(reader, name, content, path):
    run = read(reader, name, content)
    assert [(each["path"], each["treatment"]) for each in run.report["sample"]["members"]] == [(path, "run")]
    assert run.run["exit_code"] == 0 and run.chain()[1].endswith(f" file {path}")


def test_with_no_desktop_a_page_is_still_taken_apart(reader):
    page = made.assembling_page("order.zip", made.zipped({"update.sh": SCRIPT}))
    run = read(reader, "a.eml", made.mail(attachments={"view.html": page}))
    assert run.chain() == ["submitted mail a.eml", " attachment page view.html", "  embedded archive order.zip",
                           "   member file update.sh"]
    assert run.verdict == "malicious" and "view.html has scripts or forms, and was not opened" in run.caveats()
    assert "detonator image build desktop" in run.caveats()


def test_with_no_desktop_a_url_is_fetched(reader):
    run = reader.detonate("hxxp://files[.]test/a.sh")
    assert (run.verdict, run.network["http"][0]["url"]) == ("inconclusive", "http://files.test/a.sh")
    assert reader.call("run", "gopher://a.test/").returncode == 2


@pytest.mark.parametrize("password, around, options", [
    ("VelvetSweatshop", None, []), ("infected", None, []), ("Zebra", None, ["--password", "Zebra"]),
    ("Plüm-7", "The password is Plüm-7.", [])])
def test_an_encrypted_document_is_tried_with_the_known_passwords(reader, password, around, options):
    locked = made.encrypted(made.word(related=[("attachedTemplate", URL)], parts={"a.xml": "<a/>" + " " * 9000}),
                            password)
    run = read(reader, "a", made.mail(around, attachments={"a.docx": locked}) if around else locked, *options)
    assert run.findings() == {"remote_template"} and password in [each["password"] for each in run.report["documents"]]


def nested(depth):
    return made.pdf_holding("a.pdf", nested(depth - 1)) if depth else made.pdf()


def bomb():
    packer = zlib.compressobj(1)
    once = b"".join(packer.compress(bytes(1 << 24)) for _ in range(80)) + packer.flush()
    return made.pdf_holding("a", once).replace(b"File /Filter /FlateDecode", b"File/Filter[/Fl /Fl]     ")


@pytest.mark.parametrize("name, make, reason", [
    ("cut.pdf", lambda: made.pdf()[:400], "it is cut off"), ("a.pdf", lambda: b"%PDF-1.7\n%%EOF", "it is damaged"),
    ("cut.docx", lambda: made.word()[:-200], "it is damaged"),
    ("cut.doc", lambda: made.old_word("a")[:900], "it is damaged"),
    ("cut.rtf", lambda: made.rtf()[:-1], "it is cut off"), ("cut.png", lambda: CODE[:60], "it is damaged"),
    ("a.docx", lambda: made.word(markup="<w:r>"), "word/document.xml is not well formed"),
    ("a.docx", lambda: made.word(parts={"a.xml": '<!DOCTYPE a [<!ENTITY b SYSTEM "/etc/passwd">]><t>&b;</t>'}),
     "well formed"),
    ("a.docx", lambda: made.encrypted(made.word(), "unknown"), "it is encrypted, and no password opens it"),
    ("deep.pdf", lambda: nested(7), "nested too deeply"),
    ("deep.rtf", lambda: made.rtf("{" * 5000), "nested too deeply"),
    ("deep.html", lambda: "<span>" * 400000, "deeply nested"), ("huge.pdf", bomb, "Not all of huge.pdf was read"),
    ("links.html", lambda: "".join(f"<a href=//a.test/{n}>a</a>" for n in range(1100)), "more than 1000 links"),
    ("a.docm", lambda: made.word(macro=made.vba_project("Sub A()\nEnd Sub", compiled=b"Shell")), "their source lacks"),
    ("a.docm", lambda: with_macro("Sub A()\nEnd Sub"), "has macros, and was not opened"),
    ("a.pdf", lambda: acting("/S /JavaScript /JS (app.alert\\(1\\))"), "JavaScript, which was read but not run"),
    ("a.xlsx", lambda: made.excel(["WEBSERVICE(A2)"]), "only Microsoft Excel works out"),
    ("a.rtf", lambda: made.rtf(made.rtf_object("Other.Thing", b"abc")), "its own program opens: Other.Thing"),
    ("a.png", lambda: made.qr_code("1") + made.zipped({"a": "b"}), "hidden in it")], ids=name_of)
def test_what_cannot_be_told_has_its_reason(reader, name, make, reason):
    run = read(reader, name, make())
    assert run.verdict == "inconclusive" and reason in run.caveats(), run.summary


def test_a_run_that_lost_its_documents_is_not_clean(reader):
    run = read(reader, "a.pdf", made.pdf(URL))
    (run.folder / "documents.jsonl").unlink()
    assert reader.analyse(run.folder).verdict == "inconclusive"


def fill(box):
    for subject, html in ("Lunch", None), ("Your account", '<a href="http://paypa1.test/">Sign in</a>'):
        box.add(made.mail("Hello", html, Subject=subject))
    box.close()


@pytest.mark.parametrize("kind", [mailbox.Maildir, mailbox.mbox])
def test_batch_gives_each_mail_its_verdict(reader, kind):
    fill(kind(reader.scratch / "box"))
    if kind is mailbox.Maildir:
        reader.file("box/dovecot.index", "\0\1")
    assert (result := reader.call("batch", "box", "--net", "simulated", "--out", "all")).returncode == 0, result.stderr
    samples = json.loads((reader.scratch / "all/batch.json").read_text())["samples"]
    assert sorted(run["verdict"] for sample in samples for run in sample["runs"]) == ["clean", "malicious"]


@pytest.mark.parametrize("kind, tasks", [(mailbox.Maildir, 2), (mailbox.mbox, 3)])
def test_the_watched_folder_takes_each_mail_and_search_finds_it(service, tmp_path, kind, tasks):
    (tmp_path / "in").mkdir()
    fill(kind(tmp_path / "in/box"))
    service.start("--watch", tmp_path / "in", DETONATOR_WATCH_SETTLE="0.1")
    wait_until(lambda: len(list(tmp_path.glob("in/outbox/*/result.json"))) == tasks)
    assert len(service.found("/search?q=accounts@sender.test")) == tasks
    for term in "Your%20account", "your%20acc*", "hxxp://paypa1[.]test/":
        assert len(service.found(f"/search?q={term}")) == tasks - 1


@pytest.mark.parametrize("name", LURES)
def test_a_recorded_lure_gives_its_chain(tmp_path, name):
    check(recorded(tmp_path, name), name)


@pytest.mark.parametrize("name", LURES)
def test_each_step_of_the_diagram_leads_to_its_evidence(tmp_path, name):
    run = recorded(tmp_path, name)
    tab = Tab((run.folder / "report.html").as_uri(), tmp_path / "profile")
    try:
        tab.look(f"lure-{name}", run.verdict)
        assert tab.evaluate("document.querySelectorAll('section:first-child .card').length") == len(run.report["chain"])
        assert tab.evaluate("[...document.images].every((each) => each.naturalWidth > 0) && document.images.length > 0")
        assert tab.evaluate("""[...document.querySelectorAll(".card a[href^='#']")].every((link) => {
            document.querySelector(".found")?.classList.remove("found");
            link.click();
            return document.querySelector(".found");
        })""")
    finally:
        tab.close()


def test_hostile_markup_stays_text(reader):
    markup = "</script><img src=http://a.test/ onerror=alert(1)><b>"
    run = read(reader, "a.eml",
               made.mail(markup, f"<title>{markup}</title><a href='{URL}'>&lt;b></a>{markup}", Subject=markup))
    page = Page(run.folder / "report.html", reader.scratch / "profile")
    assert "b" not in page.tags and any("onerror=alert(1)" in text for text in page.texts)
    assert all(link.startswith(("#", "data:image/png;base64,")) for link in page.links)
