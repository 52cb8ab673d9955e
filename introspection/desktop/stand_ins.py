"""Stands in for Windows and its COM objects. Nothing is carried out here: each call is reported, and succeeds."""
import re
import tempfile
from pathlib import Path, PureWindowsPath
from typing import Any

import uno
import unohelper
from channel import Channel, command_suffix
from com.sun.star.script import XInvocation

MOST_CALLS = 2000
HOME = "C:\\Users\\user"
VARIABLES = {"temp": HOME + "\\AppData\\Local\\Temp", "tmp": HOME + "\\AppData\\Local\\Temp", "userprofile": HOME,
             "appdata": HOME + "\\AppData\\Roaming", "localappdata": HOME + "\\AppData\\Local", "username": "user",
             "public": "C:\\Users\\Public", "programdata": "C:\\ProgramData", "allusersprofile": "C:\\ProgramData",
             "windir": "C:\\Windows", "systemroot": "C:\\Windows", "comspec": "C:\\Windows\\system32\\cmd.exe",
             "computername": "LAPTOP-7H2K9D", "userdomain": "CORP", "os": "Windows_NT"}
# Basic asks whether a name is a property before it uses it. Any other is taken for a method.
PROPERTIES = {"status": 200, "readystate": 4, "responsebody": "MZ", "responsetext": "", "type": 1, "mode": 0,
              "position": 0, "charset": "", "showwindow": 0, "visible": False, "currentdirectory": HOME, "text": "",
              "datatype": "", "targetpath": "", "arguments": "", "windowstyle": 0, "iconlocation": "", "path": "",
              "workingdirectory": "", "description": "", "language": "", "async": False}
COMMANDS = re.compile(r"run|exec|create|shellexecute\w?|winexec|createprocess\w?|system|popen")
WRITES = re.compile(r"savetofile|(create|open)textfile|createshortcut|copyfile|movefile|filecopy|urldownloadtofile\w?")
SAVES = re.compile(r"savetofile|urldownloadtofile\w?")
URL = re.compile(r"(?i)(https?|ftp)://\S+")


def text_of(value: Any) -> str:
    return value if isinstance(value, str) else "" if value is None else f"{value}" if isinstance(value, int) else "..."


def quoted(text: str) -> str:
    return '"' + re.sub(r"[\r\n]", " ", text).replace('"', '""') + '"'


def retell(downloads: dict[str, str], command: str) -> str:
    """A VBScript that does with Windows' real objects what the macro asked of the stand-ins."""
    lines = []
    for path, url in downloads.items():
        lines += ['Set request = CreateObject("MSXML2.XMLHTTP")', f'request.Open "GET", {quoted(url)}, False',
                  "request.Send", 'Set stream = CreateObject("ADODB.Stream")', "stream.Type = 1", "stream.Open",
                  "stream.Write request.responseBody", f"stream.SaveToFile {quoted(path)}, 2"]
    return "\r\n".join([*lines, f'CreateObject("WScript.Shell").Run {quoted(command)}, 1, True', ""])


class Thing(unohelper.Base, XInvocation):  # type: ignore[misc]
    """An object that has every member."""

    def __init__(self, system: "System", name: str, path: str = ""):
        self.system, self.name, self.path = system, name, path
        self.values = dict(PROPERTIES)

    def getIntrospection(self) -> None:
        return None

    def hasProperty(self, name: str) -> bool:
        return name.lower() in self.values

    def hasMethod(self, name: str) -> bool:
        return not self.hasProperty(name)

    def getValue(self, name: str) -> Any:
        return self.values[name.lower()]

    def setValue(self, name: str, value: Any) -> None:
        self.values[name.lower()] = value
        if name.lower() in ("targetpath", "arguments", "path"):
            self.system.note(f"{self.name}.{name}", [value])

    def invoke(self, name: str, arguments: tuple[Any, ...], *_: Any) -> tuple[Any, tuple[()], tuple[()]]:
        if name == "DetonatorCall":
            name, arguments = arguments[0], arguments[1:]
        return self.answer(name, arguments), (), ()

    def answer(self, name: str, arguments: tuple[Any, ...]) -> Any:
        member, first = name.lower(), text_of(arguments[0]) if arguments else ""
        if member in ("write", "writeline", "writetext") and self.path:
            with self.system.place(self.path).open("a") as file:
                file.write(first + "\r\n" * (member == "writeline"))
            return None
        self.system.note(f"{self.name}.{name}", list(arguments))
        if member == "expandenvironmentstrings":
            return re.sub(r"%(\w+)%", lambda found: VARIABLES.get(found[1].lower(), found[0]), first)
        if member in ("specialfolders", "getspecialfolder"):
            return VARIABLES["temp"] if first.isdigit() else f"{HOME}\\{first}"
        if member.endswith("exists"):
            return first in self.system.files
        if COMMANDS.fullmatch(member) and member != "exec":
            return 0
        return Thing(self.system, first if member in ("createobject", "get") else self.name,
                     first if WRITES.fullmatch(member) else "")


class System(Thing):
    """What stand_ins.bas calls."""

    def __init__(self, channel: Channel, folder: Path, document: str):
        super().__init__(self, "")
        self.channel, self.document = channel, document
        self.folder = Path(tempfile.mkdtemp(dir=folder))
        self.files: dict[str, Path] = {}
        self.url = ""  # the last that was asked for
        self.downloads: dict[str, str] = {}  # by path: the URL
        self.calls = 0
        self.failure = ""

    def place(self, path: str) -> Path:
        return self.files.setdefault(path, self.folder / str(len(self.files)))

    def note(self, name: str, arguments: list[Any]) -> None:
        self.calls += 1
        if self.calls >= MOST_CALLS:
            if self.calls == MOST_CALLS:
                self.channel.tell("trouble", "flood")
            return
        member = name.split(".")[-1].lower()
        texts = [each for each in arguments if isinstance(each, str) and each]
        self.channel.tell("call", name, data=", ".join(map(text_of, arguments)).rstrip(", "))
        if texts and (member == "shell" or COMMANDS.fullmatch(member)):
            words = [each for each in texts if each.lower() not in ("open", "runas")]
            command = " ".join(words[:2] if member.startswith(("shellexecute", "createprocess")) else words[:1])
            self.channel.tell("goal", "command", command)
            self.hand_over_command(command)
        for text in texts:
            if url := URL.match(text):
                self.channel.tell("goal", "url", url[0])
                self.url = url[0]
        if paths := [each for each in texts if not URL.match(each)] if WRITES.fullmatch(member) else []:
            self.channel.tell("goal", "file", paths[-1])
            if self.url and SAVES.fullmatch(member):
                self.downloads[paths[-1]] = self.url

    def hand_over_command(self, command: str) -> None:
        used = {path: url for path, url in self.downloads.items()
                if PureWindowsPath(path).name.lower() in command.lower()}
        if used:
            self.channel.hand_over_command("commanded", self.document, retell(used, command), ".vbs")
        else:
            suffix = ".sh" if command.startswith("/") else command_suffix(command) or ".bat"
            self.channel.hand_over_command("commanded", self.document, command, suffix)

    def answer(self, name: str, arguments: tuple[Any, ...]) -> Any:
        first = text_of(arguments[0])
        if name == "Ended":
            self.failure = first
            return None
        if name == "Declared":
            name, arguments = first, arguments[1:]
        self.note(name, list(arguments))
        if name == "OpenFile":
            self.channel.tell("goal", "file", first)
            return uno.systemPathToFileUrl(str(self.place(first)))
        if name == "CreateObject":
            return Thing(self, first)
        return VARIABLES.get(first.lower(), "") if name == "Environ" else 0

    def hand_over_files(self) -> None:
        for path, kept in self.files.items():
            if kept.exists():
                self.channel.hand_over("written", PureWindowsPath(path).name or "file", self.document,
                                       kept.read_bytes())
