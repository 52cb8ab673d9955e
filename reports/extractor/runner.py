"""Calls a plug-in's extract_config(data), as CAPE does, on the standard input. Prints the answer as JSON."""
import importlib.util
import io
import json
import math
import os
import sys
from pathlib import Path
from types import ModuleType


def plain(value: object) -> object:
    """Parsers return bytes, sets and tuples too. Bytes that are no printable text become hex."""
    if isinstance(value, dict):
        return {str(plain(key)): plain(item) for key, item in value.items()}
    if isinstance(value, (list, tuple)):
        return [plain(item) for item in value]
    if isinstance(value, (set, frozenset)):
        return [plain(item) for item in sorted(value, key=repr)]
    if isinstance(value, (bytes, bytearray)):
        text = value.decode("latin-1")
        return text if text.isascii() and text.isprintable() else value.hex()
    if value is None or isinstance(value, int) and abs(value) < 1 << 63:
        return value
    if isinstance(value, float) and math.isfinite(value):
        return value
    return str(value).encode(errors="backslashreplace").decode().replace("\0", "\\x00")


def load(folder: Path, name: Path) -> ModuleType:
    """It may import from its own folder, and from the one that the user named."""
    sys.path += [str(folder), str((folder / name).parent)]
    spec = importlib.util.spec_from_file_location(".".join(name.with_suffix("").parts), folder / name)
    assert spec and spec.loader
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def main() -> None:
    answers = os.fdopen(os.dup(1), "w")
    sys.stdout = sys.stderr = io.StringIO()
    try:
        config = load(Path(sys.argv[1]), Path(sys.argv[2])).extract_config(sys.stdin.buffer.read())
        answer = {"config": plain(config if isinstance(config, dict) or not config else {"raw": config})}
    except (Exception, SystemExit) as error:
        answer = {"error": plain(f"{type(error).__name__}: {error}")}
    json.dump(answer, answers)
    answers.close()


main()
