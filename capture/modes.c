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

struct address_text lab_address6(enum net_mode mode, struct in_addr address)
{
    struct address_text text;

    snprintf(text.text, sizeof text.text, "fd5c:9a3e:%d::%u", mode == NET_FULL ? 26 : 25,
             ntohl(address.s_addr) & 0xff);
    return text;
}

struct prefix prefix_of(const char *address, unsigned length)
{
    struct prefix prefix = {.length = length, .family = strchr(address, ':') ? AF_INET6 : AF_INET};

    if (inet_pton(prefix.family, address, &prefix.address6) != 1)
        prefix.family = AF_UNSPEC;
    return prefix;
}

bool prefix_parse(const char *text, struct prefix *prefix)
{
    size_t length = strcspn(text, "/");
    unsigned most = strchr(text, ':') ? 128 : 32;
    const char *bits = text + length + (text[length] == '/');
    struct address_text address;

    if (length >= sizeof address.text || (text[length] && !*bits) || strlen(bits) > 3 ||
        bits[strspn(bits, "0123456789")])
        return false;
    snprintf(address.text, sizeof address.text, "%.*s", (int)length, text);
    *prefix = prefix_of(address.text, *bits ? (unsigned)strtoul(bits, NULL, 10) : most);
    for (unsigned bit = prefix->length; bit < most; bit++)
        prefix->address6.s6_addr[bit / 8] &= (uint8_t) ~(0x80U >> bit % 8);
    return prefix->family && prefix->length <= most;
}

struct address_text prefix_text(const struct prefix *prefix)
{
    struct address_text text = {""};

    inet_ntop(prefix->family, &prefix->address6, text.text, sizeof text.text);
    return text;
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
