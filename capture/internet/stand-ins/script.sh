#!/bin/sh
# revision 7c41e9
true
