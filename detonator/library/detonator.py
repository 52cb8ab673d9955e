"""Runs and live guests, through libdetonator. docs/library.md describes it.

Keyword arguments are the command line's options: `guest_time=60`, `real_time=True`, `env=["A=1", "B=2"]`.
"""
from __future__ import annotations

import ctypes
import json
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

Name = str | os.PathLike[str]
Option = Name | int | float | bool | list[str] | None
REFUSED = 2


class Error(Exception):
    """The appliance failed."""


class Refused(Error):
    """The arguments are at fault."""


class Result(NamedTuple):
    output: bytes
    errors: bytes
    exit_code: int
    folder: str


class Report(dict[str, Any]):
    """report.json, and the run's folder."""

    def __init__(self, result: Result) -> None:
        super().__init__(json.loads(result.output))
        self.folder = Path(result.folder)


def _load() -> ctypes.CDLL:
    beside = Path(__file__).resolve().parent.parent.parent / "libdetonator.so.1"
    library = ctypes.CDLL(str(beside) if beside.exists() else beside.name)
    for name in "open", "call", "result_output", "result_errors":
        getattr(library, f"detonator_{name}").restype = ctypes.c_void_p
    library.detonator_result_message.restype = library.detonator_result_folder.restype = ctypes.c_char_p
    return library


def _flags(options: dict[str, Option]) -> list[str]:
    words = []
    for name, given in options.items():
        flag = f"--{name.rstrip('_').replace('_', '-')}"
        if isinstance(given, list):
            words += [f"{flag}={value}" for value in given]
        elif given is not None and given is not False:
            words.append(flag if given is True else f"{flag}={given}")
    return words


def _plain(name: Name) -> str:
    return f"./{name}" if os.fspath(name).startswith("-") else os.fspath(name)


class Detonator:
    def __init__(self, home: Name | None = None) -> None:
        self._library = _load()
        self._handle = ctypes.c_void_p(self._library.detonator_open(home and os.fsencode(home), None))

    def __del__(self) -> None:
        if hasattr(self, "_handle"):
            self._library.detonator_close(self._handle)

    def _read(self, stream: str, result: ctypes.c_void_p) -> bytes:
        length = ctypes.c_size_t()
        start = getattr(self._library, f"detonator_result_{stream}")(result, ctypes.byref(length))
        return ctypes.string_at(start, length.value)

    def call(self, *words: str, input: bytes = b"", timeout: float | None = None) -> Result:
        """Runs any command of `detonator`."""
        library = self._library
        encoded = (ctypes.c_char_p * (len(words) + 1))(*map(os.fsencode, words))
        result = ctypes.c_void_p(library.detonator_call(
            self._handle, encoded, input, ctypes.c_size_t(len(input)), -1 if timeout is None else int(timeout * 1000)))
        try:
            if status := library.detonator_result_status(result):
                raise (Refused if status == REFUSED else Error)(os.fsdecode(library.detonator_result_message(result)))
            return Result(self._read("output", result), self._read("errors", result),
                          library.detonator_result_exit_code(result),
                          os.fsdecode(library.detonator_result_folder(result)))
        finally:
            library.detonator_result_free(result)

    def run(self, sample: Name, arguments: Sequence[str] = (), **options: Option) -> Report:
        return Report(self.call("run", "--json", _plain(sample), *_flags(options), "--", *arguments))

    def start(self, sample: Name | None = None, arguments: Sequence[str] = (), **options: Option) -> Guest:
        words = [_plain(sample), "--", *arguments] if sample else []
        return Guest(self, self.call("guest", "start", *_flags(options), *words).output.decode())

    def guests(self) -> list[dict[str, Any]]:
        return list(json.loads(self.call("guest", "list", "--json").output))


class Guest:
    """A live guest. As a context manager, it is ended at the end of the block unless it has been."""

    def __init__(self, detonator: Detonator, id: str) -> None:
        self.detonator, self.id, self._has_ended = detonator, id, False

    def __enter__(self) -> Guest:
        return self

    def __exit__(self, *_: object) -> None:
        if not self._has_ended:
            self.end()

    def _call(self, verb: str, *words: str, input: bytes = b"", timeout: float | None = None) -> Result:
        return self.detonator.call("guest", verb, _plain(self.id), *words, input=input, timeout=timeout)

    def exec(self, *command: str, input: bytes = b"", timeout: float | None = None, **options: Option) -> Result:
        return self._call("exec", *_flags(options), "--", *command, input=input, timeout=timeout)

    def put(self, path: Name, content: bytes) -> None:
        self._call("put", "-", _plain(path), input=content)

    def get(self, path: Name) -> bytes:
        return self._call("get", _plain(path), "-").output

    def pause(self) -> None:
        self._call("pause")

    def resume(self) -> None:
        self._call("resume")

    def wait(self, guest_time: float | None = None) -> None:
        self._call("wait", *_flags({"guest_time": guest_time}))

    def checkpoint(self, name: str) -> None:
        self._call("checkpoint", _plain(name))

    def restore(self, name: str, **options: Option) -> None:
        self._call("restore", _plain(name), *_flags(options))

    def fork(self, checkpoint: str | None = None, **options: Option) -> Guest:
        words = [_plain(checkpoint)] if checkpoint else []
        return Guest(self.detonator, self._call("fork", *words, *_flags(options)).output.decode())

    def report(self, **options: Option) -> Report:
        return Report(self._call("report", "--json", *_flags(options)))

    def end(self, **options: Option) -> Report:
        report = Report(self._call("end", "--json", *_flags(options)))
        self._has_ended = True
        return report
