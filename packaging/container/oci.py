"""Makes an OCI image of a root file system: oci.py ROOT.tar VERSION MIRROR ARCHIVE

The archive also has Docker's older manifest, so that every version of `docker load` and `podman load` takes it.
"""
import gzip
import hashlib
import json
import shutil
import sys
import tarfile
import tempfile
from pathlib import Path

Descriptor = dict[str, object]


def digest_of(path: Path) -> str:
    with path.open("rb") as file:
        return f"sha256:{hashlib.file_digest(file, 'sha256').hexdigest()}"


def place_of(descriptor: Descriptor) -> str:
    return f"blobs/{str(descriptor['digest']).replace(':', '/')}"


def keep(layout: Path, kind: str) -> Descriptor:
    """Turns the layout's file `new` into a blob."""
    new = layout / "new"
    descriptor: Descriptor = {"mediaType": f"application/vnd.oci.image.{kind}", "digest": digest_of(new),
                              "size": new.stat().st_size}
    new.rename(layout / place_of(descriptor))
    return descriptor


def keep_json(layout: Path, kind: str, value: object) -> Descriptor:
    (layout / "new").write_text(json.dumps(value))
    return keep(layout, kind)


def write_layout(layout: Path, root: Path, version: str, mirror: str) -> None:
    (layout / "blobs/sha256").mkdir(parents=True)
    with root.open("rb") as plain, gzip.GzipFile(layout / "new", "wb", compresslevel=6, mtime=0) as packed:
        shutil.copyfileobj(plain, packed)
    layer = keep(layout, "layer.v1.tar+gzip")
    configuration = keep_json(layout, "config.v1+json", {
        "architecture": "amd64", "os": "linux", "rootfs": {"type": "layers", "diff_ids": [digest_of(root)]},
        "config": {
            "User": "10001:10001", "Entrypoint": ["detonator"], "Cmd": ["serve"], "WorkingDir": "/var/lib/detonator",
            "Env": ["PATH=/usr/sbin:/usr/bin", "HOME=/var/lib/detonator", "DETONATOR_HOME=/var/lib/detonator",
                    "DETONATOR_LISTEN=0.0.0.0:8090", f"DETONATOR_MIRROR={mirror}"],
            "ExposedPorts": {"8090/tcp": {}}, "Volumes": {"/var/lib/detonator": {}},
            "Labels": {"org.opencontainers.image.title": "Detonator", "org.opencontainers.image.version": version}}})
    manifest = keep_json(layout, "manifest.v1+json", {
        "schemaVersion": 2, "mediaType": "application/vnd.oci.image.manifest.v1+json", "config": configuration,
        "layers": [layer]})
    name = f"localhost/detonator:{version}"
    manifest["annotations"] = {"io.containerd.image.name": name, "org.opencontainers.image.ref.name": name}
    for file, value in {
            "oci-layout": {"imageLayoutVersion": "1.0.0"}, "index.json": {"schemaVersion": 2, "manifests": [manifest]},
            "manifest.json": [{"Config": place_of(configuration), "RepoTags": [name], "Layers": [place_of(layer)]}],
    }.items():
        (layout / file).write_text(json.dumps(value))


def main(root: str, version: str, mirror: str, archive: str) -> None:
    with tempfile.TemporaryDirectory() as layout, tarfile.open(archive, "w") as packed:
        write_layout(Path(layout), Path(root), version, mirror)
        for path in sorted(Path(layout).iterdir()):
            packed.add(path, path.name)


if __name__ == "__main__":
    main(*sys.argv[1:])
