#!/usr/bin/env python3
# revision 7c41e9
