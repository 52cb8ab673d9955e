#!/usr/bin/python3
"""A harmless imitation of a dropper. 192.0.2.0/24 is reserved for documentation, so no host has it."""
import os
import socket
import subprocess
import sys

os.mkdir("stage")
with open("stage/part", "w") as part:
    part.write('#!/bin/sh\necho "second stage: $*"\n')
os.rename("stage/part", "stage/payload")
os.chmod("stage/payload", 0o755)
subprocess.run(["stage/payload", "two words", *sys.argv[1:]], check=True)
os.unlink("stage/payload")

with socket.socket() as caller:
    caller.settimeout(1)
    caller.connect_ex(("192.0.2.10", 4444))
sys.exit(7)
