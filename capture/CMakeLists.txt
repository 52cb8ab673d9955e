library(modes SOURCES modes.c USES common)
library(link SOURCES link/firewall.c link/netlink.c USES modes SYSTEM mnl nftables)
library(decode
    SOURCES decode/dns.c decode/flows.c decode/http.c decode/packets.c decode/recognise.c decode/stream.c
            decode/tls.c
    USES stored SYSTEM htp ldns pcap)

embed(simulated_rules recorder/rules/simulated.nft)
embed(lab_rules recorder/rules/lab.nft)
embed(host_only_rules recorder/rules/host-only.nft)
embed(full_rules recorder/rules/full.nft)
helper_program(recorder SOURCES recorder/main.c recorder/tap.c recorder/wiring.c
    USES jail link pcap simulated_rules lab_rules host_only_rules full_rules)

add_subdirectory(internet/stand-ins)
library(internet_files SOURCES internet/authority.c internet/responses.c USES stored)
library(services
    SOURCES internet/internet.c internet/journal.c internet/replies.c internet/session.c internet/tls.c
            internet/services/dns.c internet/services/ftp.c internet/services/http.c internet/services/irc.c
            internet/services/smtp.c internet/services/telnet.c
    USES decode internet_files modes
    SYSTEM ssl stand_in_program stand_in_shell stand_in_python stand_in_perl stand_in_page stand_in_tar
           stand_in_tgz stand_in_zip)
helper_program(internet SOURCES internet/main.c USES services jail sure_memory)

embed(lab_network_xml lab/network.xml)
embed(lab_host_rules lab/host.nft)
helper_program(lab SOURCES lab/main.c USES modes lab_network_xml virt)
helper_program(lab-link SOURCES lab/link.c USES link lab_host_rules)
