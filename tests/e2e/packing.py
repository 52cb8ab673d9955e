"""Makes archives and mails. Each function takes the members' contents by their paths."""
import binascii
import email.message
import io
import struct
import tarfile
import zipfile
import zlib


def zipped(files, method=zipfile.ZIP_DEFLATED):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", method) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return content.getvalue()


def tarred(files, links=None, hard_links=None):
    content = io.BytesIO()
    with tarfile.open(fileobj=content, mode="w") as archive:
        for name, data in files.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(data)
            archive.addfile(entry, io.BytesIO(data))
        for kind, targets in (tarfile.SYMTYPE, links), (tarfile.LNKTYPE, hard_links):
            for name, target in (targets or {}).items():
                entry = tarfile.TarInfo(name)
                entry.type, entry.linkname = kind, target
                archive.addfile(entry)
    return content.getvalue()


def rar(files, archive_flags=0):
    """Version 4, with nothing compressed."""
    def block(body):
        return struct.pack("<H", zlib.crc32(body) & 0xffff) + body

    content = b"Rar!\x1a\x07\0" + block(struct.pack("<BHH6x", 0x73, archive_flags, 13))
    for name, data in files.items():
        content += block(struct.pack("<BHHIIBIIBBHI", 0x74, 0x8000, 32 + len(name), len(data), len(data), 3,
                                     zlib.crc32(data), 0x21, 20, 0x30, len(name), 0o100644) + name.encode()) + data
    return content + block(struct.pack("<BHH", 0x7b, 0x4000, 7))


def rar5(files, extra=b""):
    """With nothing compressed. `extra` is each member's extra area."""
    def numbers(*values):
        return b"".join(bytes([n]) if n < 128 else bytes([n % 128 + 128]) + numbers(n // 128) for n in values)

    def block(body):
        body = numbers(len(body)) + body
        return struct.pack("<I", zlib.crc32(body)) + body

    content = b"Rar!\x1a\x07\1\0" + block(numbers(1, 0, 0))
    for name, data in files.items():
        start = numbers(2, 3, len(extra)) if extra else numbers(2, 2)
        content += block(start + numbers(len(data), 0, len(data), 0o100644, 0, 1, len(name)) + name.encode() + extra)
        content += data
    return content + block(numbers(5, 0, 0))


def lha(files):
    """Level 0, with nothing compressed."""
    content = b""
    for name, data in files.items():
        crc = 0
        for byte in data:
            crc ^= byte
            for _ in range(8):
                crc = crc >> 1 ^ (0xa001 if crc & 1 else 0)
        header = struct.pack("<5sIIIBBB", b"-lh0-", len(data), len(data), 0, 0x20, 0, len(name)) + name.encode()
        header += struct.pack("<H", crc)
        content += bytes([len(header), sum(header) % 256]) + header + data
    return content + b"\0"


def seven_zip_with_zstd(name, data):
    """One member of under 100 bytes, in a frame that does not compress it."""
    frame = b"\x28\xb5\x2f\xfd\x20" + bytes([len(data)]) + struct.pack("<I", len(data) << 3 | 1)[:3] + data
    title = b"\0" + f"{name}\0".encode("utf-16-le")
    header = (bytes([1, 4, 6, 0, 1, 9, len(frame), 0, 7, 11, 1, 0, 1, 4, 4, 0xf7, 0x11, 1, 12, len(data), 0, 8, 10, 1])
              + struct.pack("<I", zlib.crc32(data)) + bytes([0, 0, 5, 1, 17, len(title)]) + title + bytes(2))
    start = struct.pack("<QQI", len(frame), len(header), zlib.crc32(header))
    return b"7z\xbc\xaf\x27\x1c\0\4" + struct.pack("<I", zlib.crc32(start)) + start + frame + header


def mail(files, text="rm is not to be run from this text", kind="plain"):
    message = email.message.EmailMessage()
    message["X-Spam"], message["From"], message["Subject"] = "no", "billing@example.test", "Invoice"
    message.set_content(text, kind)
    for name, data in files.items():
        message.add_attachment(data, "application", "octet-stream", filename=name)
    return message.as_bytes().replace(b"\n", b"\r\n")


def mbox(*mails):
    return b"\n".join(b"From billing@example.test Mon Jan  1 10:00:00 2024\n" + each for each in mails)


def uuencoded(files):
    return "".join(f"begin 644 {name}\n" + "".join(binascii.b2a_uu(data[at:at + 45], backtick=True).decode()
                                                   for at in range(0, len(data), 45)) + "`\nend\n"
                   for name, data in files.items())


def winmail(files):
    def attribute(tag, data):
        return struct.pack("<BII", 2, tag, len(data)) + data + struct.pack("<H", sum(data) % 65536)

    return b"\x78\x9f\x3e\x22\1\0" + b"".join(
        attribute(0x69002, bytes(14)) + attribute(0x18010, name.encode() + b"\0") + attribute(0x6800f, data)
        for name, data in files.items())
