"""Writes root file systems and container images, as tar archives of our own files."""
import gzip
import hashlib
import io
import json
import tarfile
from pathlib import Path


def tar(members):
    """A member is bytes, or a text that is a link's target, or None for a folder."""
    with tarfile.open(mode="w", fileobj=(packed := io.BytesIO())) as archive:
        for name, content in members.items():
            member = tarfile.TarInfo(name)
            member.mode = 0o755
            if isinstance(content, bytes):
                member.size = len(content)
            else:
                member.type, member.linkname = (tarfile.SYMTYPE, content) if content else (tarfile.DIRTYPE, "")
            archive.addfile(member, io.BytesIO(content) if member.size else None)
    return packed.getvalue()


def busybox_root():
    """Like Alpine's: BusyBox, and neither bash, glibc nor systemd."""
    tools = {f"bin/{name}": "busybox" for name in "sh cat ls wget id sleep hostname".split()}
    return {"bin": None, "etc": None, "bin/busybox": Path("/bin/busybox").read_bytes(), **tools,
            "etc/passwd": b"root:x:0:0:root:/root:/bin/sh\n"}


def layout(layers, variables=(), architecture="amd64", attested=False):
    """The files of an OCI layout. An attested one also lists what is no image, with no platform."""
    files = {"oci-layout": b'{"imageLayoutVersion": "1.0.0"}'}

    def blob(kind, content):
        digest = hashlib.sha256(content).hexdigest()
        files[f"blobs/sha256/{digest}"] = content
        return {"mediaType": f"application/vnd.oci.image.{kind}", "digest": f"sha256:{digest}", "size": len(content)}

    configuration = {"architecture": architecture, "os": "linux", "config": {"Env": list(variables)}}
    manifest = {"schemaVersion": 2, "config": blob("config.v1+json", json.dumps(configuration).encode()),
                "layers": [blob("layer.v1.tar+gzip", gzip.compress(tar(layer))) for layer in layers]}
    index = {"schemaVersion": 2, "manifests": [blob("manifest.v1+json", json.dumps(manifest).encode())]}
    if attested:
        statement = {**blob("", b"{}"), "mediaType": "application/vnd.in-toto+json"}
        attestation = blob("manifest.v1+json", json.dumps({**manifest, "layers": [statement]}).encode())
        unsaved = {**attestation, "digest": "sha256:" + "0" * 64}
        index["manifests"] += [
            attestation, statement, {**unsaved, "annotations": {"io.containerd.manifest.subject": "sha256:1"}}]
    return {**files, "index.json": json.dumps(index).encode()}
