"""The desktop's user. It holds a browser and an office suite ready in the snapshot, and opens what the agent asks for.

The agent puts these files into the guest at each boot, so they are always of its own version.
"""
import signal
import socket
import sys
import traceback
from pathlib import Path

from browser import Browser
from channel import Channel
from office import Office
from visit import Visit


def main() -> None:
    folder = Path(sys.argv[1])
    browser, office = Browser(folder), Office(folder)
    Visit.rehearse(browser)
    office.rehearse()
    with socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET) as listener:
        listener.bind(str(folder / "socket"))
        listener.listen()
        with listener.accept()[0] as connection:
            channel = Channel(connection)
            program, target, *choices = channel.take_request()
            try:
                if program == "office":
                    office.open(channel, target)
                else:
                    Visit(browser, channel, "interact" in choices).make(target)
                channel.tell("done")
            except Exception as error:  # whatever it is, the report must say that the work was not finished
                traceback.print_exc()
                channel.tell("trouble", "failure", data=f"{type(error).__name__}: {error}")
    # If the two programs ended now, that would be part of the run.
    signal.pause()


main()
