#include "detonator/settings/lab.h"

#include "common/guest.h"
#include "detonator/settings/values.h"

#define MOST_FOR_EACH_SECOND 1000000

static bool read_network(const struct options *options, enum option_id id, struct in_addr *host,
                         struct error *error)
{
    struct prefix network;

    if (!prefix_parse(options_get(options, id), &network) || network.family != AF_INET ||
        network.length != LAB_PREFIX_LENGTH)
        return values_refuse(options, id, "a network of 256 addresses, as in 10.25.0.0/24", error);
    *host = lab_address(network.address, LAB_HOST);
    return host->s_addr != address_of(GUEST_GATEWAY).s_addr ||
           values_refuse(options, id, "another network than the guest's own", error);
}

bool lab_read_hosts(const struct options *options, struct lab_hosts *hosts, struct error *error)
{
    *hosts = (struct lab_hosts){0};
    return read_network(options, OPTION_HOST_ONLY_NETWORK, &hosts->host_only, error) &&
           read_network(options, OPTION_FULL_NETWORK, &hosts->full, error) &&
           (hosts->host_only.s_addr != hosts->full.s_addr ||
            error_refuse(error, "host-only-network and full-network are the same, and must differ"));
}

static bool read_address(const struct options *options, enum option_id id, struct in_addr *address,
                         struct error *error)
{
    struct prefix one;

    if (!prefix_parse(options_get(options, id), &one) || one.family != AF_INET || one.length != 32)
        return values_refuse(options, id, "an IPv4 address", error);
    *address = one.address;
    return true;
}

static bool read_server(const struct options *options, struct in_addr host, struct in_addr *server,
                        struct error *error)
{
    char wanted[128];

    if (!options_get(options, OPTION_LAB_SERVER))
        return true;
    snprintf(wanted, sizeof wanted, "an address from %s to %s", address_text(host).text,
             address_text(lab_address(host, LAB_FIRST_RUN - 1)).text);
    return read_address(options, OPTION_LAB_SERVER, server, error) &&
           (ntohl(server->s_addr) - ntohl(host.s_addr) < LAB_FIRST_RUN - LAB_HOST ||
            values_refuse(options, OPTION_LAB_SERVER, wanted, error));
}

/* One value may list several ranges. */
static bool read_blocked(const struct options *options, struct lab_policy *policy, struct error *error)
{
    const struct strings *values = &options->values[OPTION_FULL_BLOCK];
    bool ok = true;

    for (size_t line = 0; ok && line < values->count; line++) {
        const char *origin = options->origins[OPTION_FULL_BLOCK].items[line];
        struct strings ranges = {0};

        strings_split(&ranges, values->items[line], ", \t");
        if (policy->blocked_count + ranges.count > LIMIT_BLOCKED_RANGES)
            ok = error_refuse(error, "%s has more than %d ranges", origin, LIMIT_BLOCKED_RANGES);
        for (size_t i = 0; ok && i < ranges.count; i++)
            ok = prefix_parse(ranges.items[i], &policy->blocked[policy->blocked_count++]) ||
                 error_refuse(error, "%s has \"%s\", but must be ranges, as in 192.0.2.0/24 or 2001:db8::/32",
                              origin, ranges.items[i]);
        strings_free(&ranges);
    }
    return ok;
}

bool lab_read_policy(const struct options *options, struct lab_policy *policy, struct error *error)
{
    struct lab_hosts hosts;

    *policy = (struct lab_policy){0};
    return lab_read_hosts(options, &hosts, error) &&
           read_server(options, hosts.host_only, &policy->server, error) &&
           read_address(options, OPTION_FULL_RESOLVER, &policy->resolver, error) &&
           values_take_count(options, OPTION_FULL_PACKET_RATE, MOST_FOR_EACH_SECOND, &policy->packet_rate,
                             error) &&
           values_take_count(options, OPTION_FULL_CONNECTION_RATE, MOST_FOR_EACH_SECOND,
                             &policy->connection_rate, error) &&
           read_blocked(options, policy, error);
}

bool lab_check_allowed(const struct options *options, enum net_mode mode, struct error *error)
{
    bool allowed;

    return values_take_switch(options, OPTION_ALLOW_FULL, &allowed, error) &&
           (mode != NET_FULL || allowed ||
            error_refuse(error, "the full mode lets the sample reach the real internet, so it is refused "
                                "until detonator.conf says: allow-full = yes"));
}
