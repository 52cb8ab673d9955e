"""Unpacks a root's tarball, or an OCI or Docker image, into a folder. It runs in the emulated computer.

    import.py SOURCE ROOT
"""
import hashlib
import json
import os
import re
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path
from typing import Any, Iterator

WHITEOUT = ".wh."
OPAQUE = ".wh..wh..opq"
MOST_LINKS = 40
LISTINGS = ("application/vnd.oci.image.manifest.v1+json", "application/vnd.oci.image.index.v1+json",
            "application/vnd.docker.distribution.manifest.v2+json",
            "application/vnd.docker.distribution.manifest.list.v2+json")
ATTESTATION = {"vnd.docker.reference.type", "io.containerd.manifest.subject"}


class Refused(Exception):
    pass


def untar(archive: Path, folder: Path) -> None:
    """tar makes links that lead out of the folder last, so it writes through none."""
    folder.mkdir()
    result = subprocess.run(["tar", "-xpf", archive, "-C", folder, "--numeric-owner", "--xattrs",
                             "--xattrs-include=security.capability", "--warning=none"], capture_output=True)
    if result.returncode:
        cause = result.stderr.decode(errors="replace").partition("\n")[0].removeprefix("tar: ")
        raise Refused(f"a tar archive cannot be read: {cause}")


def remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def resolve(root: Path, path: Path) -> Path:
    """Follows links as a program inside the root would."""
    done, parts, links = root, list(path.relative_to(root).parts), 0
    while parts and links < MOST_LINKS:
        part = parts.pop(0)
        if part in ("/", ".."):
            done = root if part == "/" or done == root else done.parent
        elif (done / part).is_symlink():
            parts[:0] = (done / part).readlink().parts
            links += 1
        else:
            done /= part
    return done


def merge(layer: Path, folder: Path, root: Path, named: set[Path]) -> None:
    """Moves a layer's folder onto the one below. A whiteout hides only what lower layers have."""
    names = os.listdir(layer)
    hidden = os.listdir(folder) if OPAQUE in names else [n[len(WHITEOUT):] for n in names if n.startswith(WHITEOUT)]
    for name in set(hidden) - {"", ".", ".."}:
        remove(folder / name)
    for name in (name for name in names if not name.startswith(WHITEOUT)):
        source, target = layer / name, folder / name
        if source.is_symlink() or not source.is_dir():
            remove(target)
            source.rename(target)
            continue
        if source not in named and resolve(root, target).is_dir():
            merge(source, resolve(root, target), root, named)
            continue
        if target.is_symlink() or not target.is_dir():
            remove(target)
            target.mkdir()
        status = source.stat()
        merge(source, target, root, named)
        os.chown(target, status.st_uid, status.st_gid)
        os.chmod(target, status.st_mode)
        os.utime(target, ns=(status.st_atime_ns, status.st_mtime_ns))


def named_folders(archive: Path, layer: Path) -> set[Path]:
    """A folder that is only on the way to a member leaves the one below as it is, even if that is a link."""
    with subprocess.Popen(["zstd", "-dcfq", archive], stdout=subprocess.PIPE) as plain:
        with tarfile.open(fileobj=plain.stdout, mode="r|*") as members:
            return {layer / member.name.lstrip("/") for member in members if member.isdir()}


def inside(image: Path, name: str) -> Path:
    path = resolve(image, image / name.lstrip("/"))
    if not path.is_file():
        raise Refused(f"the image lacks {name}")
    return path


def blob(image: Path, descriptor: dict[str, Any]) -> Path:
    digest = re.fullmatch(r"(sha256|sha512):([0-9a-f]+)", descriptor["digest"])
    if not digest:
        raise Refused(f"{descriptor['digest']!r} is no digest")
    path = inside(image, f"blobs/{digest[1]}/{digest[2]}")
    with path.open("rb") as file:
        if hashlib.file_digest(file, digest[1]).hexdigest() != digest[2]:
            raise Refused(f"the blob {digest[2][:12]} is damaged")
    return path


def is_wanted(descriptor: dict[str, Any]) -> bool:
    """`docker save` also lists attestations, and the manifests of platforms that it did not save."""
    platform = descriptor.get("platform") or {}
    return ((platform.get("os", "linux"), platform.get("architecture", "amd64")) == ("linux", "amd64")
            and descriptor.get("mediaType", LISTINGS[0]) in LISTINGS and "artifactType" not in descriptor
            and not ATTESTATION & set(descriptor.get("annotations") or {}))


def has_root(manifest: dict[str, Any]) -> bool:
    """A signature or a bill of materials has the form of an image, with layers that are no tar archives."""
    return "artifactType" not in manifest and all(
        "tar" in layer.get("mediaType", "tar") for layer in manifest["layers"])


def manifests(image: Path, index: dict[str, Any]) -> Iterator[dict[str, Any]]:
    for descriptor in filter(is_wanted, index["manifests"]):
        document = json.loads(blob(image, descriptor).read_bytes())
        yield from manifests(image, document) if "manifests" in document else filter(has_root, [document])


def only(found: list[Any]) -> Any:
    different = {json.dumps(each, sort_keys=True) for each in found}
    if len(different) != 1:
        raise Refused(f"it must hold one image for linux/amd64, and holds {len(different)}")
    return found[0]


def read_image(image: Path) -> tuple[Path, list[Path]]:
    """Returns its configuration, and its layers from the lowest up."""
    if (image / "oci-layout").is_file():
        manifest = only(list(manifests(image, json.loads(inside(image, "index.json").read_bytes()))))
        return blob(image, manifest["config"]), [blob(image, layer) for layer in manifest["layers"]]
    manifest = only(json.loads(inside(image, "manifest.json").read_bytes()))
    return inside(image, manifest["Config"]), [inside(image, layer) for layer in manifest["Layers"]]


def apply_image(image: Path, root: Path, scratch: Path) -> None:
    path, layers = read_image(image)
    configuration = json.loads(path.read_bytes())
    if configuration.get("architecture", "amd64") not in ("amd64", "386"):
        raise Refused(f"the image is for {configuration['architecture']}, and the guest is x86-64")
    for number, archive in enumerate(layers, 1):
        print(f"installer: layer {number} of {len(layers)}", flush=True)
        layer = scratch / f"layer-{number}"
        untar(archive, layer)
        merge(layer, root, root, named_folders(archive, layer))
        shutil.rmtree(layer)
    for variable in (configuration.get("config") or {}).get("Env") or []:
        if re.fullmatch(r"\w+=[^\0\t\r\n]*", variable):
            print(f"note: env\t{variable}")


def is_image(folder: Path) -> bool:
    return (folder / "oci-layout").is_file() or ((folder / "manifest.json").is_file() and not is_root(folder))


def is_root(folder: Path) -> bool:
    return any(os.path.lexists(folder / name) for name in ("bin", "etc", "usr", "lib"))


def unpack(source: Path, root: Path, scratch: Path) -> None:
    if source.is_file():
        untar(source, scratch / "source")
        source = scratch / "source"
    elif not is_image(source):
        raise Refused("the folder is no OCI layout; pack a root with tar, which keeps its owners and links")
    if is_image(source):
        apply_image(source, root, scratch)
        return
    wrapped = [folder for folder in source.iterdir() if not folder.is_symlink() and is_root(folder)]
    if not is_root(source) and len(wrapped) != 1:
        raise Refused("the archive holds neither an image nor a root with bin, etc, lib or usr")
    merge(source if is_root(source) else wrapped[0], root, root, set())


def main() -> int:
    source, root = map(Path, sys.argv[1:])
    scratch = root / ".importing"
    scratch.mkdir()
    (scratch / "root").mkdir()
    try:
        unpack(source, scratch / "root", scratch)
    except Refused as refusal:
        print(f"failed: {refusal}")
        return 1
    except (AttributeError, KeyError, TypeError, ValueError, tarfile.TarError) as fault:
        print(f"failed: the image is malformed ({type(fault).__name__}: {fault})")
        return 1
    for entry in (scratch / "root").iterdir():
        if entry.name not in ("dev", "proc", "sys", ".supplies", scratch.name):
            entry.rename(root / entry.name)
    shutil.rmtree(scratch)
    return 0


if __name__ == "__main__":
    sys.exit(main())
