#!/usr/bin/python3
"""The sample of a URL task. It fetches the URL inside the guest, and becomes what it got if that is a program."""
import os
import shutil
import ssl
import sys
import urllib.request

URL = "{{url}}"
PATH = "/tmp/download"


def main() -> None:
    # A dropper would not check the certificate either.
    context = ssl.create_default_context()
    context.check_hostname = False
    context.verify_mode = ssl.CERT_NONE
    request = urllib.request.Request(URL, headers={"User-Agent": "Wget/1.21.3"})
    try:
        with urllib.request.urlopen(request, timeout=60, context=context) as answer, open(PATH, "wb") as file:
            shutil.copyfileobj(answer, file)
    except (OSError, ValueError) as error:
        sys.exit(f"cannot fetch it: {error}")
    with open(PATH, "rb") as file:
        runnable = file.read(4).startswith((b"\x7fELF", b"#!"))
    # Running the simulated internet's stand-in would only make a finding of our own act.
    if runnable and os.environ.pop("RUN_DOWNLOAD", None):
        os.chmod(PATH, 0o755)
        os.execv(PATH, [PATH, *sys.argv[1:]])


main()
