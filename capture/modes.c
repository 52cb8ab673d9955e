#include "capture/modes.h"

#include <arpa/inet.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *const names[NET_MODES] = {"air-gapped", "simulated", "host-only", "full"};

const char *net_mode_name(enum net_mode mode)
{
    return names[mode];
}

enum net_mode net_mode_find(const char *name)
{
    enum net_mode mode = 0;

    while (mode < NET_MODES && strcasecmp(name, names[mode]) != 0)
        mode++;
    return mode;
}

const char *lab_bridge_name(enum net_mode mode)
{
    return mode == NET_FULL ? "det-full" : "det-host-only";
}

struct in_addr lab_address(struct in_addr neighbour, unsigned number)
{
    return (struct in_addr){htonl((ntohl(neighbour.s_addr) & ~0xffU) | number)};
}

bool prefix_parse(const char *text, struct prefix *prefix)
{
    size_t length = strcspn(text, "/");
    const char *bits = text[length] ? text + length + 1 : "32";
    struct address_text address;

    if (length >= sizeof address.text || !*bits || strlen(bits) > 2 || bits[strspn(bits, "0123456789")])
        return false;
    snprintf(address.text, sizeof address.text, "%.*s", (int)length, text);
    prefix->length = (unsigned)strtoul(bits, NULL, 10);
    if (prefix->length > 32 || inet_pton(AF_INET, address.text, &prefix->address) != 1)
        return false;
    prefix->address.s_addr &= htonl((uint32_t) ~(UINT64_C(0xffffffff) >> prefix->length));
    return true;
}

struct address_text address_text(struct in_addr address)
{
    struct address_text text;

    inet_ntop(AF_INET, &address, text.text, sizeof text.text);
    return text;
}

struct in_addr address_of(const char *text)
{
    return (struct in_addr){inet_addr(text)};
}
