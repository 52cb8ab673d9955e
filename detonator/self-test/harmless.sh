#!/bin/sh
# Does nothing that a rule should match.
echo "it ran"
