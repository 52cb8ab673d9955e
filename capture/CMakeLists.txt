library(capture USES common)
library(capture.link USES capture SYSTEM mnl nftables)
library(capture.decode USES common.stored SYSTEM ldns pcap)
library(capture.decode.web USES capture.decode SYSTEM htp nghttp2 z PkgConfig::GLIB)

embed(simulated_rules recorder/rules/simulated.nft)
embed(simulated6_rules recorder/rules/simulated6.nft)
embed(lab_rules recorder/rules/lab.nft)
embed(host_only_rules recorder/rules/host-only.nft)
embed(full_rules recorder/rules/full.nft)
library(capture.recorder USES capture.link common.jail
    SYSTEM pcap simulated_rules simulated6_rules lab_rules host_only_rules full_rules)
helper_program(recorder SOURCES recorder/main.c USES capture.recorder)

add_subdirectory(internet/stand-ins)
library(capture.internet.script USES common.stored)
helper_program(responses SOURCES internet/script/main.c USES capture.internet.script common.jail)
library(capture.internet.replay USES capture.decode.web)
embed(service_apis internet/apis.txt)
library(capture.internet USES capture capture.internet.replay capture.internet.script
    SYSTEM service_apis archive ssl stand_in_program stand_in_shell stand_in_python stand_in_perl stand_in_page stand_in_tar
           stand_in_tgz stand_in_zip stand_in_node_module stand_in_python_module)
library(capture.internet.services USES capture.internet SYSTEM ssh)
library(capture.internet.server USES capture.internet.services)
helper_program(internet SOURCES internet/server/main.c USES capture.internet.server common.jail common.allocator)

embed(lab_network_xml lab/network.xml)
embed(lab_host_rules lab/host.nft)
helper_program(lab SOURCES lab/main.c USES capture lab_network_xml virt)
helper_program(lab-link SOURCES lab/link.c USES capture.link lab_host_rules)
