"""Imports each module that it is given."""
import sys
import threading

names, sys.argv[1:] = sys.argv[1:], []
status = 0
for name in names:
    try:
        __import__(name)
    except Exception as error:
        sys.excepthook(type(error), error, error.__traceback__)
        status = 1

# A real program lives on, so a thread that does not hold it up would still do its work.
for thread in threading.enumerate():
    if thread.daemon:
        thread.join()
sys.exit(status)
