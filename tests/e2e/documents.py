"""Makes harmless mails and documents from source, each by its format's specification."""
import base64
import hashlib
import io
import struct
import subprocess
import tempfile
import uuid
import zipfile
import zlib
from email.message import EmailMessage
from pathlib import Path
from xml.sax.saxutils import escape, quoteattr

OFFICE = "http://schemas.openxmlformats.org/officeDocument/2006"
WORD = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
SHEET = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
PACKAGE = "http://schemas.openxmlformats.org/package/2006"


def binary(content):
    return content.encode() if isinstance(content, str) else content


def zipped(parts):
    result = io.BytesIO()
    with zipfile.ZipFile(result, "w") as archive:
        for name, content in parts.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED * (name != "mimetype"))
    return result.getvalue()


def compound(streams):
    """An OLE compound file."""
    with tempfile.TemporaryDirectory() as folder:
        for name, content in streams.items():
            path = Path(folder, "in", name)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(binary(content))
        subprocess.run(["gsf", "createole", "../out", *sorted({name.split("/")[0] for name in streams})],
                       cwd=Path(folder, "in"), check=True, capture_output=True)
        return Path(folder, "out").read_bytes()


def mail(text="Please see the attachment.", html=None, attachments={}, **headers):
    message = EmailMessage()
    given = {"From": "Accounts <accounts@sender.test>", "To": "payable@receiver.test", "Subject": "Invoice 4471"}
    for name, values in (given | headers).items():
        for value in [values] if isinstance(values, str) else values:
            message[name.replace("_", "-")] = value
    message.set_content(text)
    if html:
        message.add_alternative(html, subtype="html")
    for name, content in attachments.items():
        message.add_attachment(binary(content), maintype="application", subtype="octet-stream", filename=name)
    return message.as_bytes()


def outlook_mail(subject, text, attachments={}, headers=""):
    def properties(folder, texts):
        return {f"{folder}__substg1.0_{tag}001F": value.encode("utf-16-le") for tag, value in texts.items() if value}

    streams = {"__properties_version1.0": bytes(32)} | properties("", {
        "001A": "IPM.Note", "0037": subject, "1000": text, "007D": headers, "0C1A": "Accounts",
        "0C1F": "accounts@sender.test"})
    for number, (name, content) in enumerate(attachments.items()):
        folder = f"__attach_version1.0_#{number:08X}/"
        streams |= properties(folder, {"3707": name}) | {folder + "__substg1.0_37010102": content}
    return compound(streams)


def qr_code(text, kind="PNG"):
    return subprocess.run(["qrencode", "-t", kind, "-s", "4", "-o", "-", text], check=True, capture_output=True).stdout


def drawn_qr_code(text):
    """As rectangles, so that the PDF has no picture to take out."""
    rows = qr_code(text, "ASCII").decode().splitlines()
    return "".join(f"{200 + 3 * x} {600 - 3 * y} 3 3 re\n" for y, row in enumerate(rows)
                   for x, mark in enumerate(row[::2]) if mark == "#") + "f\n"


def stream(content, entries=""):
    packed = zlib.compress(binary(content))
    return f"<< {entries} /Filter /FlateDecode /Length {len(packed)} >>\nstream\n".encode() + packed + b"\nendstream"


def pdf(text="Invoice 4471", drawings=[""], catalog="", annotation="", objects=[]):
    """There is a page for each drawing. `objects` are numbered from 4."""
    first = 4 + len(objects)
    pages = range(first, first + 2 * len(drawings), 2)
    bodies = [f"<< /Type /Catalog /Pages 2 0 R {catalog} >>",
              f"<< /Type /Pages /Count {len(pages)} /Kids [{' '.join(f'{page} 0 R' for page in pages)}] >>",
              "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>", *objects]
    annotations = annotation and f"/Annots [<< /Type /Annot /Subtype /Link /Rect [70 710 400 745] {annotation} >>]"
    for page, drawing in zip(pages, drawings):
        bodies += [f"<< /Type /Page /Parent 2 0 R /MediaBox [0 0 595 842] /Contents {page + 1} 0 R {annotations} "
                   "/Resources << /Font << /F 3 0 R >> >> >>",
                   stream(f"BT /F 18 Tf 72 720 Td ({text}) Tj ET\n{drawing}")]
    file, table = b"%PDF-1.7\n", "0000000000 65535 f \n"
    for number, body in enumerate(bodies, 1):
        table += f"{len(file):010} 00000 n \n"
        file += b"%d 0 obj\n%s\nendobj\n" % (number, binary(body))
    return file + (f"xref\n0 {len(bodies) + 1}\n{table}trailer\n<< /Size {len(bodies) + 1} /Root 1 0 R >>\n"
                   f"startxref\n{len(file)}\n%%EOF\n").encode()


def pdf_holding(name, content):
    return pdf(catalog="/Names << /EmbeddedFiles << /Names [(a) 4 0 R] >> >>",
               objects=[f"<< /Type /Filespec /F ({name}) /EF << /F 5 0 R >> >>",
                        stream(content, "/Type /EmbeddedFile")])


def vba_packed(data):
    """MS-OVBA's compression, with nothing but literals."""
    assert len(data) <= 3600
    body = b"".join(b"\0" + data[start:start + 8] for start in range(0, len(data), 8))
    return b"\1" + struct.pack("<H", 0xb000 | len(body) - 1) + body


def vba_project(source, name="ThisDocument", compiled=b""):
    def record(kind, data=b""):
        return struct.pack("<HI", kind, len(data)) + data

    def number(value):
        return struct.pack("<I", value)

    wide = name.encode("utf-16-le")
    listing = b"".join([
        record(1, number(1)), record(2, number(1033)), record(0x14, number(1033)), record(3, struct.pack("<H", 1252)),
        record(4, b"Project"), record(5), record(0x40), record(6), record(0x3d), record(7, number(0)),
        record(8, number(0)), record(9, number(1)) + b"\0\0", record(0xc), record(0x3c), record(0xf, b"\1\0"),
        record(0x13, b"\xff\xff"), record(0x19, name.encode()), record(0x47, wide), record(0x1a, name.encode()),
        record(0x32, wide), record(0x1c), record(0x48), record(0x31, number(0)), record(0x1e, number(0)),
        record(0x2c, b"\xff\xff"), record(0x22 if name.startswith("This") else 0x21), record(0x2b), record(0x10)])
    declared = f"Document={name}/&H00000000" if name.startswith("This") else f"Module={name}"
    code = f'Attribute VB_Name = "{name}"\n{source}\n'.replace("\n", "\r\n")
    return {"PROJECT": f'ID="{{{uuid.UUID(int=0)}}}"\r\n{declared}\r\nName="Project"\r\n',
            "VBA/_VBA_PROJECT": b"\xcc\x61\xff\xff\0\0\0" + compiled, "VBA/dir": vba_packed(listing),
            f"VBA/{name}": vba_packed(code.encode("cp1252"))}


def relationships(rows):
    """Each row is a kind and a target."""
    return f'<Relationships xmlns="{PACKAGE}/relationships">' + "".join(
        f'<Relationship Id="r{number}" Target={quoteattr(target)} Type="'
        + ("http://schemas.microsoft.com/office/2006" if kind == "vbaProject" else OFFICE) + f'/relationships/{kind}"'
        + ' TargetMode="External"' * (":" in target) + "/>" for number, (kind, target) in enumerate(rows)
    ) + "</Relationships>"


def office_package(main, types, parts, related, macro):
    folder, name = main.split("/")
    if macro:
        parts[f"{folder}/vbaProject.bin"] = compound(macro)
        types[f"{folder}/vbaProject.bin"] = "application/vnd.ms-office.vbaProject"
        related = [*related, ("vbaProject", "vbaProject.bin")]
    listed = "".join(f'<Override PartName="/{part}" ContentType="{kind}"/>' for part, kind in types.items())
    return zipped({
        "[Content_Types].xml": f'<Types xmlns="{PACKAGE}/content-types"><Default Extension="rels" ContentType='
                               f'"application/vnd.openxmlformats-package.relationships+xml"/>{listed}</Types>',
        "_rels/.rels": relationships([("officeDocument", main)]), f"{folder}/_rels/{name}.rels": relationships(related),
    } | parts)


def word(text="Thank you for your letter.", markup="", related=[], parts={}, macro=None):
    kind = ("application/vnd.ms-word.document.macroEnabled.main+xml" if macro else
            "application/vnd.openxmlformats-officedocument.wordprocessingml.document.main+xml")
    body = (f'<w:document xmlns:w="{WORD}" xmlns:r="{OFFICE}/relationships"><w:body><w:p><w:r><w:t>{escape(text)}</w:t>'
            f'</w:r></w:p><w:p>{markup}</w:p></w:body></w:document>')
    return office_package("word/document.xml", {"word/document.xml": kind}, {"word/document.xml": body} | parts,
                          related, macro)


def word_field(*pieces):
    return ('<w:r><w:fldChar w:fldCharType="begin"/></w:r>'
            + "".join(f"<w:r><w:instrText>{escape(piece)}</w:instrText></w:r>" for piece in pieces)
            + '<w:r><w:fldChar w:fldCharType="end"/></w:r>')


def cells(root, formulas):
    rows = "".join(f'<row r="{row}"><c r="A{row}"><f>{escape(formula)}</f></c></row>'
                   for row, formula in enumerate(formulas, 1))
    return f'<{root} xmlns="{SHEET}"><sheetData>{rows}</sheetData></{root}>'


def excel(formulas=["SUM(1,2)"], parts={}, macro=None):
    family = "application/vnd.openxmlformats-officedocument.spreadsheetml"
    types = {"xl/workbook.xml": "application/vnd.ms-excel.sheet.macroEnabled.main+xml" if macro else
             f"{family}.sheet.main+xml", "xl/worksheets/sheet1.xml": f"{family}.worksheet+xml"}
    book = (f'<workbook xmlns="{SHEET}" xmlns:r="{OFFICE}/relationships"><workbookPr codeName="ThisWorkbook"/><sheets>'
            '<sheet name="Sheet1" sheetId="1" r:id="r0"/></sheets></workbook>')
    return office_package("xl/workbook.xml", types,
                          {"xl/workbook.xml": book, "xl/worksheets/sheet1.xml": cells("worksheet", formulas)} | parts,
                          [("worksheet", "worksheets/sheet1.xml")], macro)


def workbook_stream(command):
    """A workbook of Excel 97, with a hidden macro sheet whose one cell is =EXEC(command)."""
    def record(kind, data=b""):
        return struct.pack("<HH", kind, len(data)) + data

    def start(kind):
        return record(0x809, struct.pack("<HH12x", 0x600, kind))

    tokens = b"\x17" + bytes([len(command), 0]) + command.encode() + b"\x42\x01\x6e\0"
    head = start(5) + record(0x85, struct.pack("<IBBBB", 40, 2, 1, 4, 0) + b"Work") + record(0xa)
    return head + start(0x40) + record(6, struct.pack("<20xH", len(tokens)) + tokens) + record(0xa)


def old_excel(command):
    return compound({"Workbook": workbook_stream(command)})


def old_word(text):
    """A document of Word 97. Its text is in two pieces, which lie in the file the other way round."""
    half = len(text) // 2
    places = [1024 + len(text) - half, 1024]
    pieces = struct.pack("<3I", 0, half, len(text)) + b"".join(struct.pack("<2xI2x", 1 << 30 | 2 * at) for at in places)
    table = struct.pack("<BI", 2, len(pieces)) + pieces
    start = struct.pack("<HH", 0xa5ec, 0xc1).ljust(0x1a2, bytes(1)) + struct.pack("<II", 0, len(table))
    return compound({"WordDocument": start.ljust(1024, bytes(1)) + (text[half:] + text[:half]).encode(),
                     "0Table": table})


def encrypted(package, password, spins=1000):
    """By the agile encryption of MS-OFFCRYPTO."""
    def digest(data):
        return hashlib.sha512(data).digest()

    def lock(key, vector, data):
        return subprocess.run(["openssl", "aes-256-cbc", "-nopad", "-K", key[:32].hex(), "-iv", vector[:16].hex()],
                              input=data + bytes(-len(data) % 16), check=True, capture_output=True).stdout

    salt, secret = b"s" * 16, b"k" * 32
    base = digest(salt + password.encode("utf-16-le"))
    for spin in range(spins):
        base = digest(struct.pack("<I", spin) + base)
    values = {"VerifierHashInput": ("fea7d2763b4b9e79", salt), "VerifierHashValue": ("d7aa0f6d3061344e", digest(salt)),
              "KeyValue": ("146e0be7abacd0d6", secret)}
    locked = " ".join(
        f'encrypted{name}="{base64.b64encode(lock(digest(base + bytes.fromhex(block)), salt, data)).decode()}"'
        for name, (block, data) in values.items())
    shared = f'saltValue="{base64.b64encode(salt).decode()}" keyBits="256" hashAlgorithm="SHA512"'
    info = f'<encryption><keyData {shared}/><encryptedKey {shared} spinCount="{spins}" {locked}/></encryption>'
    segments = (lock(secret, digest(salt + struct.pack("<I", start // 4096)), package[start:start + 4096])
                for start in range(0, len(package), 4096))
    return compound({"EncryptionInfo": struct.pack("<HHI", 4, 4, 0x40) + info.encode(),
                     "EncryptedPackage": struct.pack("<Q", len(package)) + b"".join(segments)})


def packaged(name, content):
    """What Windows' Packager keeps in the stream Ole10Native."""
    path = f"C:\\Temp\\{name}\0".encode()
    body = (b"\2\0" + name.encode() + b"\0" + path + struct.pack("<HHI", 0, 3, len(path)) + path
            + struct.pack("<I", len(content)) + binary(content))
    return struct.pack("<I", len(body)) + body


def rtf(text="Dear customer"):
    return "{\\rtf1\\ansi{\\fonttbl{\\f0 Arial;}}" + text + "\\par}"


def rtf_object(kind, native):
    data = struct.pack("<III", 0x501, 2, len(kind) + 1) + kind.encode() + bytes(9) + native
    return "{\\object\\objemb\\objupdate{\\*\\objdata " + data[:9].hex() + "{\\*\\junk 00}\n" + data[9:].hex() + "}}"


def onenote(content):
    return (uuid.UUID("7b5c52e4-d88c-4da7-aeb1-5378d02996d3").bytes_le + bytes(1008)
            + uuid.UUID("bde316e7-2665-4511-a4c4-8d4d0b7a9eac").bytes_le + struct.pack("<Q12x", len(content))
            + binary(content) + bytes(8))


def open_document(markup="Minutes of the meeting", basic=None):
    space = "urn:oasis:names:tc:opendocument:xmlns"
    kind = "application/vnd.oasis.opendocument.text"
    listener = ('<office:scripts><office:event-listeners><script:event-listener script:language="ooo:script" '
                'script:event-name="dom:load" xlink:href="vnd.sun.star.script:Standard.Module1.Main?language=Basic&amp;'
                'location=document"/></office:event-listeners></office:scripts>')
    parts = {"content.xml": f'<office:document-content xmlns:office="{space}:office:1.0" xmlns:text="{space}:text:1.0" '
                            f'xmlns:script="{space}:script:1.0" xmlns:xlink="http://www.w3.org/1999/xlink" '
                            'xmlns:dom="http://www.w3.org/2001/xml-events" '
                            'xmlns:ooo="http://openoffice.org/2004/office">'
                            f'{listener if basic else ""}<office:body><office:text><text:p>{markup}</text:p>'
                            '</office:text></office:body></office:document-content>'}
    if basic:
        library = 'xmlns:library="http://openoffice.org/2000/library"'
        parts |= {"Basic/script-lc.xml": f'<library:libraries {library}><library:library library:name="Standard" '
                                         'library:link="false"/></library:libraries>',
                  "Basic/Standard/script-lb.xml": f'<library:library {library} library:name="Standard">'
                                                  '<library:element library:name="Module1"/></library:library>',
                  "Basic/Standard/Module1.xml": '<script:module xmlns:script="http://openoffice.org/2000/script" '
                                                f'script:name="Module1" script:language="StarBasic">{escape(basic)}'
                                                '</script:module>'}
    entries = "".join(f'<manifest:file-entry manifest:full-path="{name}" manifest:media-type="{media}"/>'
                      for name, media in ({"/": kind} | dict.fromkeys(parts, "text/xml")).items())
    manifest = f'<manifest:manifest xmlns:manifest="{space}:manifest:1.0">{entries}</manifest:manifest>'
    return zipped({"mimetype": kind} | parts | {"META-INF/manifest.xml": manifest})


def login_page(action, title="Sign in"):
    return (f'<!DOCTYPE html><title>{title}</title><h1>Sign in to see the invoice</h1><form method="post" '
            f'action="{action}"><input name="user"><input type="password" name="pw"><button>Sign in</button></form>')


def assembling_page(name, content, hidden=False):
    """If `hidden`, the bytes are in no form that reading the page would find."""
    data = (f"[{','.join(str(byte ^ 77) for byte in content)}].map((byte) => byte ^ 77)" if hidden else
            f'[...atob("{base64.b64encode(content).decode()}")].map((letter) => letter.charCodeAt(0))')
    return (f'<!DOCTYPE html><title>Your file</title><p>Your download is starting.</p><script>const a = '
            f'document.createElement("a"); a.href = URL.createObjectURL(new Blob([new Uint8Array({data})])); '
            f'a.download = "{name}"; a.click();</script>')
