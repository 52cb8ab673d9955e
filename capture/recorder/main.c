/* The recorder: makes the run's tap, and streams every frame on it to the supervisor as a pcap file. */
#include <netinet/ether.h>
#include <pcap/pcap.h>
#include <poll.h>
#include <stdio.h>
#include <unistd.h>

#include "capture/recorder/role.h"
#include "capture/recorder/tap.h"
#include "capture/recorder/wiring.h"
#include "common/jail/jail.h"
#include "common/limits.h"

/* In immediate mode, each packet takes this much of the buffer. With their headers, two fit in a page. */
#define SNAPSHOT_BYTES 1920
#define BUFFER_BYTES (4 * MIB)
#define RECORD_HEADER_BYTES 16

struct recorder {
    pcap_t *capture;
    pcap_dumper_t *dumper;
    size_t bytes;
    struct recorder_totals totals;
};

static ssize_t send_pcap(void *cookie, const char *bytes, size_t length)
{
    (void)cookie;
    jail_tell_stream(RECORDER_PCAP, bytes, length);
    return (ssize_t)length;
}

/* Without immediate mode, libpcap would hold back the last packets of a run. */
static bool attach(struct recorder *recorder, struct error *error)
{
    char reason[PCAP_ERRBUF_SIZE] = "";
    pcap_t *capture = recorder->capture = pcap_create(TAP_NAME, reason);
    FILE *stream = fopencookie(NULL, "w", (cookie_io_functions_t){.write = send_pcap});

    if (!capture || !stream)
        return error_set(error, "cannot record the tap: %s", reason);
    pcap_set_snaplen(capture, SNAPSHOT_BYTES);
    pcap_set_buffer_size(capture, BUFFER_BYTES);
    pcap_set_immediate_mode(capture, true);
    if (pcap_activate(capture) < 0 || pcap_setnonblock(capture, true, reason) < 0 ||
        !(recorder->dumper = pcap_dump_fopen(capture, stream)))
        return error_set(error, "cannot record the tap: %s", pcap_geterr(capture));
    recorder->bytes = sizeof(struct pcap_file_header);
    return true;
}

static void keep_packet(u_char *context, const struct pcap_pkthdr *header, const u_char *bytes)
{
    struct recorder *recorder = (struct recorder *)context;

    recorder->bytes += RECORD_HEADER_BYTES + header->caplen;
    if (recorder->bytes > LIMIT_CAPTURE_BYTES)
        recorder->totals.packets_over_limit++;
    else
        pcap_dump((u_char *)recorder->dumper, header, bytes);
}

static bool drain(struct recorder *recorder, struct error *error)
{
    int count;

    do
        count = pcap_dispatch(recorder->capture, -1, keep_packet, (u_char *)recorder);
    while (count > 0);
    pcap_dump_flush(recorder->dumper);
    return count == 0 || error_set(error, "cannot read the tap: %s", pcap_geterr(recorder->capture));
}

/* RECORDER_STOP comes after the machine has ended. */
static bool record(struct recorder *recorder, struct error *error)
{
    struct pollfd fds[] = {{ROLE_CONTROL_FD, POLLIN, 0},
                           {pcap_get_selectable_fd(recorder->capture), POLLIN, 0}};
    struct pcap_stat statistics;
    struct message command;

    for (bool goes_on = true; goes_on;) {
        poll(fds, 2, -1);
        if (!drain(recorder, error))
            return false;
        if (!fds[0].revents)
            continue;
        if (pcap_stats(recorder->capture, &statistics) < 0)
            return error_set(error, "cannot count lost packets: %s", pcap_geterr(recorder->capture));
        recorder->totals.packets_dropped = statistics.ps_drop;
        goes_on = message_receive(ROLE_CONTROL_FD, &command, false, 0) && command.type == RECORDER_FLUSH;
        jail_tell(goes_on ? RECORDER_FLUSH : MESSAGE_DONE, &recorder->totals, sizeof recorder->totals);
    }
    return true;
}

int main(int argc, char **argv)
{
    struct recorder recorder = {0};
    struct error error = {.message = "this program is started by detonator, not by hand"};
    struct ether_addr mac;
    enum net_mode mode = argc == 3 && ether_aton_r(argv[2], &mac) ? net_mode_find(argv[1]) : NET_MODES;
    int tap = getpid() == 1 && mode != NET_MODES ? tap_create(&error) : -1;
    bool ok = tap >= 0 && wiring_connect(mode, mac.ether_addr_octet, &error) && attach(&recorder, &error) &&
              jail_close(ROLE_RECORDER, &error) &&
              (message_send_fd(ROLE_CONTROL_FD, RECORDER_TAP, tap) ||
               error_system(&error, "cannot hand over the tap")) &&
              record(&recorder, &error);

    return ok ? 0 : jail_fail(&error);
}
