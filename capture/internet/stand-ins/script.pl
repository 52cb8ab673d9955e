#!/usr/bin/perl
# revision 7c41e9
1;
