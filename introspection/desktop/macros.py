"""Rewrites a Basic module, so that what it asks of Windows goes to stand_ins.py, and its errors can be seen."""
import re
from pathlib import Path
from typing import NamedTuple

STAND_INS = Path(__file__).with_name("stand_ins.bas").read_text()
ON_OPENING, ON_CLOSING, BY_THE_USER = range(3)

LITERAL = re.compile(r'("[^"\n]*"|\'.*)')
REPLACED = re.compile(r"(?i)(?<![\w.])(?:VBA\.)?(?:Interaction\.|FileSystem\.)?"
                      r"(CreateObject|GetObject|Shell|Environ|Kill|MkDir|FileCopy|CallByName|MsgBox)\b[$#@]?")
OPENING = re.compile(r"(?im)^(\s*Open\s)(.+?)(\sFor\s+(?:Output|Append|Binary|Random|Input)\b)")
DECLARATION = re.compile(r'(?im)^\s*(?:Private\s+|Public\s+)?Declare\s+(?:PtrSafe\s+)?(?:Function|Sub)\s+(\w+)[&%$]?\s+'
                         r'Lib\s+"([^"]*)"(?:\s+Alias\s+"([^"]*)")?.*')
PROCEDURE = re.compile(r"(?im)^\s*(?:(?:Private|Public|Static)\s+)*Sub\s+(\w+)\s*(?:\((.*)\))?")
AUTOMATIC = re.compile(r"(?i)^(?:Auto_?|Document_?|Workbook_)(?:(Open|Exec|New|Activate)|(?:Before)?Close|Exit)$")
ARGUMENTS = [f"a{number}" for number in range(12)]


class Entry(NamedTuple):
    name: str
    starter: str  # our function that calls it
    order: int


def is_called(name: str, sources: list[str]) -> bool:
    code = PROCEDURE.sub("", LITERAL.sub("", "\n".join(sources)))
    return bool(re.search(rf"(?i)\b{name}\b", code))


def starter(number: int, name: str, parameters: str) -> str:
    arguments = ", ".join("Empty" for each in parameters.split(",") if each.strip())
    return f"""
Sub DetonatorStart{number}(DetonatorGiven)
    Set DetonatorSystem = DetonatorGiven
    On Error GoTo DetonatorFailed
    {name} {arguments}
    DetonatorSystem.Ended("")
    Exit Sub
DetonatorFailed:
    DetonatorSystem.Ended("it failed: " & Error$)
End Sub
"""


def forwarder(name: str, function: str) -> str:
    return f"""
Function {name}({", ".join(f"Optional {each}" for each in ARGUMENTS)})
    {name} = DetonatorSystem.Declared("{function}", {", ".join(f"DetonatorText({each})" for each in ARGUMENTS)})
End Function
"""


def rewrite(source: str, all_sources: list[str]) -> tuple[str, list[Entry]]:
    """An entry point starts by itself, or is called by nothing and so waits for a button or an event.

    The first kind is renamed, so that the suite does not start it a second time.
    """
    source = re.sub(r"[ \t]_\r?\n", " ", source)
    declared = {name.lower(): alias or name for name, _, alias in DECLARATION.findall(source)}
    source = OPENING.sub(r"\1DetonatorPath(\2)\3", DECLARATION.sub("", source))
    entries: list[Entry] = []
    added = [forwarder(name, function) for name, function in declared.items()]
    renamed = ["(?!)"]
    for name, parameters in PROCEDURE.findall(source):
        if automatic := AUTOMATIC.match(name):
            renamed.append(name)
        if automatic or not is_called(name, all_sources):
            added.append(starter(len(entries), name + "Later" * bool(automatic), parameters))
            entries.append(Entry(name, f"DetonatorStart{len(entries)}",
                                 BY_THE_USER if not automatic else ON_OPENING if automatic[1] else ON_CLOSING))
    pieces = LITERAL.split(source)
    pieces[::2] = [re.sub(rf"(?i)\b({'|'.join(renamed)})\b", r"\1Later", REPLACED.sub(r"Detonator\1", code))
                   for code in pieces[::2]]
    return "".join(pieces) + "\n" + "".join(added), entries
