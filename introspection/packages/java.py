"""JAR and class files."""
import hashlib
import os
import re
import struct
import zipfile
from base64 import b64decode

from job import Job

LOADER = "/usr/local/share/java"
AUTHORITY = "/usr/local/share/ca-certificates/corporate-root.crt"
MOST_CLASSES = 400
# The bytes that follow each tag of a constant (JVM specification, 4.4). The rest have four, but for a text.
CONSTANT_BYTES = {5: 8, 6: 8, 7: 2, 8: 2, 15: 3, 16: 2, 19: 2, 20: 2}


def java(job: Job) -> list[str]:
    """The command's start. Java has its own store of certificates, which lacks the simulated internet's."""
    words = ["/usr/bin/java", "-XX:-UsePerfData", "-XX:-UseContainerSupport", "-XX:TieredStopAtLevel=1"]
    if not os.path.exists(AUTHORITY):
        return words
    with open(AUTHORITY, encoding="ascii") as file:
        certificate = b64decode(file.read().split("-----")[2])
    store = struct.pack(">4IH2sQH5sI", 0xfeedfeed, 2, 1, 2, 2, b"ca", 0, 5, b"X.509", len(certificate)) + certificate
    os.makedirs(f"{job.project}/vendor", exist_ok=True)
    with open(f"{job.project}/vendor/trust.jks", "wb") as output:
        output.write(store + hashlib.sha1("changeit".encode("utf-16-be") + b"Mighty Aphrodite" + store).digest())
    return words + [f"-Djavax.net.ssl.trustStore={output.name}"]


def class_name(content: bytes) -> str:
    """With slashes."""
    constants: dict[int, bytes] = {}
    place, number = 10, 1
    while number < int.from_bytes(content[8:10], "big"):
        tag = content[place]
        length = 2 + int.from_bytes(content[place + 1:place + 3], "big") if tag == 1 else CONSTANT_BYTES.get(tag, 4)
        constants[number] = content[place + 1:place + 1 + length]
        place, number = place + 1 + length, number + (2 if length == 8 and tag != 1 else 1)
    own = constants[int.from_bytes(content[place + 2:place + 4], "big")]
    return constants[int.from_bytes(own, "big")][2:].decode(errors="replace")


def run(job: Job, own: list[str], main: str, classes: list[str]) -> None:
    for path in job.supplied(".jar"):
        job.note_dependency(os.path.basename(path), "", "supplied")
    paths = own + job.supplied(".jar")
    job.enter(job.project)
    if job.run_command():
        return
    if main:
        job.step("run", "sample", f"start {main}", [*java(job), "-cp", ":".join(paths), main, *job.arguments])
        return
    job.step("import", "sample", "initialise its classes, since it has no main one",
             [*java(job), "-cp", ":".join([LOADER, *paths]), "Load", *classes[:MOST_CLASSES]])
    if len(classes) > MOST_CLASSES:
        job.note_gap(f"Only {MOST_CLASSES} of its {len(classes)} classes with an initialiser were loaded.",
                     "Start the one that matters with --command.")


def drive(job: Job) -> None:
    with zipfile.ZipFile(job.sample) as archive:
        names = archive.namelist()
        manifest = re.sub(r"\r?\n ", "", "".join(archive.read(name).decode(errors="replace") for name in names
                                                 if name.upper() == "META-INF/MANIFEST.MF"))
        fields = {key.lower(): value for key, value in re.findall(r"(?m)^([\w-]+): *(\S.*?)\s*$", manifest)}
        main = fields.get("main-class", "").replace("/", ".")
        classes = [name.removesuffix(".class").replace("/", ".") for name in names if not main
                   and re.fullmatch(r"[\w/$]+\.class", name) and b"<clinit>" in archive.read(name)]
    job.identify(fields.get("implementation-title", fields.get("bundle-symbolicname", "")),
                 fields.get("implementation-version", fields.get("bundle-version", "")))
    run(job, [job.sample], main, classes)


def drive_class(job: Job) -> None:
    with open(job.sample, "rb") as file:
        content = file.read()
    name = class_name(content)
    job.identify(name.replace("/", "."))
    job.link_sample(f"classes/{name}.class")
    has_main = b"\0\4main" in content and b"([Ljava/lang/String;)V" in content
    folder = os.path.dirname(job.sample)
    run(job, [f"{job.project}/vendor/classes", folder.removesuffix("/" + os.path.dirname(name))],
        name.replace("/", ".") * has_main, [name.replace("/", ".")])
