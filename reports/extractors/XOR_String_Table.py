"""Reads a table of strings that is XOR-ed with one byte. The key is the one under which most known words appear."""
import re

WORDS = (b"http://", b"https://", b"/bin/busybox", b"/bin/sh", b"/proc/", b"/dev/watchdog", b"User-Agent", b"/tmp/")
REACH = 2048  # bytes on each side of a known word
SERVER = re.compile(r"(?:https?|ftp|tcp|udp)://\S+|(?:[a-z0-9-]+\.)+(?:[a-z]{2,12}|\d{1,3})(?::\d{1,5})?")


def masked(data: bytes, key: int) -> bytes:
    return data.translate(bytes(byte ^ key for byte in range(256)))


def read_table(data: bytes, key: int, place: int) -> list[str]:
    """An entry ends with a NUL, masked or not. The table ends at the first thing that is no text."""
    start = max(place - REACH, 0)
    clear = masked(data[start:place + REACH].replace(b"\0", bytes([key])), key)
    for table in re.finditer(rb"[\0\t\r\n -~]+", clear):
        if table.start() <= place - start < table.end():
            return [entry.decode() for entry in table[0].split(b"\0") if len(entry) >= 4]
    return []


def extract_config(data: bytes) -> dict[str, object]:
    places = {key: [place for word in WORDS if (place := data.find(masked(word, key))) >= 0] for key in range(1, 256)}
    key = max(places, key=lambda each: len(places[each]))
    if len(places[key]) < 2:
        return {}
    strings = list(dict.fromkeys(entry for place in sorted(places[key]) for entry in read_table(data, key, place)))
    return {"CNCs": [text if "://" in text else f"tcp://{text}" for text in strings if SERVER.fullmatch(text)],
            "cryptokey": f"{key:02x}", "cryptokey_type": "XOR", "raw": {"strings": strings}}
