"""Stops a sample before its first packet, and tries it on two networks from there: two_networks.py SAMPLE"""
import sys

from detonator import Detonator

with Detonator().start(sys.argv[1], pause_at="network") as guest:
    for net in "air-gapped", "simulated":
        fork = guest.fork(net=net)
        fork.wait()
        report = fork.end()
        print(net, report["verdict"]["label"], ascii([request["url"] for request in report["network"]["http"]]))
