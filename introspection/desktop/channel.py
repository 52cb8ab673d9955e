"""Talks to the agent, which makes an event of each message. agent/desktop.c has the other end."""
import re
import socket
from typing import Optional

PIECE_BYTES = 50000
NAME_BYTES, VALUE_BYTES, DATA_BYTES = 1024, 8192, 32768
LARGEST_FILE_BYTES = 32 << 20
WINDOWS_COMMAND = re.compile(
    r"(?i)\b(powershell|pwsh|mshta|cmd|[cw]script|rundll32|regsvr32|msiexec|certutil|bitsadmin|conhost|forfiles|"
    r"schtasks|wmic|iex|irm|iwr)\b|\.(exe|bat|cmd|vbs|ps1|hta|scr)\b|%\w+%|\b[a-z]:\\")
UNIX_COMMAND = re.compile(r"(?m)^\s*(sudo +)?(/[\w/]*/)?(curl|wget|(ba|z|da)?sh|python3?|perl|osascript|nc|echo|eval) ")


def command_suffix(text: str) -> Optional[str]:
    """The suffix of a script that would run the text, or None if that is no command."""
    return ".bat" if WINDOWS_COMMAND.search(text) else ".sh" if UNIX_COMMAND.search(text) else None


class Channel:
    """With no connection, it tells nobody."""

    def __init__(self, connection: Optional[socket.socket] = None):
        self.connection = connection
        self.commands: list[str] = []

    def take_request(self) -> list[str]:
        assert self.connection
        return self.connection.recv(1 << 17).decode(errors="surrogateescape").split("\0")[:-1]

    def send(self, letter: bytes, payload: bytes) -> None:
        if self.connection:
            self.connection.send(letter + payload)

    def send_event(self, letter: bytes, op: str, name: str, value: str, data: str, status: int = 0) -> None:
        parts = (f"{status:d}", 20), (op, 40), (name, NAME_BYTES), (value, VALUE_BYTES), (data, DATA_BYTES)
        self.send(letter, b"\0".join(text.replace("\0", " ").encode(errors="replace")[:most] for text, most in parts))

    def send_content(self, content: bytes) -> None:
        for start in range(0, len(content), PIECE_BYTES):
            self.send(b"C", content[start:start + PIECE_BYTES])

    def tell(self, op: str, name: str = "", value: str = "", data: str = "", status: int = 0) -> None:
        self.send_event(b"E", op, name, value, data, status)

    def show(self, png: bytes, place: str) -> None:
        self.send_content(png)
        self.send_event(b"P", "", "", place, "")

    def hand_over(self, how: str, name: str, source: str, content: bytes, words: str = "") -> None:
        """Gives the host a file to detonate. The words may have its password."""
        if len(content) > LARGEST_FILE_BYTES:
            self.tell("trouble", "large", source, name)
        elif content:
            self.send_content(content)
            self.send_event(b"O", how, name, source, words[:3000])

    def hand_over_command(self, how: str, source: str, command: str, suffix: str) -> None:
        if command not in self.commands:
            self.commands.append(command)
            script = {".sh": f"#!/bin/bash\n{command}\n", ".vbs": command}.get(suffix, f"@{command.strip()}\r\n")
            self.hand_over(how, f"command-{len(self.commands)}{suffix}", source, script.encode(errors="replace"))
