library(capture SOURCES dns.c packets.c USES common SYSTEM ldns pcap)
helper_program(recorder SOURCES recorder/main.c recorder/tap.c USES jail pcap)
