#include "reports/judgement/listing.h"

#include <arpa/inet.h>
#include <string.h>

#include "capture/internet/addresses.h"
#include "common/guest.h"
#include "common/limits.h"

#define CITED 3
#define GUEST_ADDRESSES                                                                                      \
    "127.* ::1 0.0.0.0 :: 10.24.0.* 255.255.255.255 224.* 239.* ff0*:* fe80:* " GUEST_NETWORK6 "*"
#define GUEST_NAMES "localhost *.arpa *.local *.localdomain"
#define PRIVATE_ADDRESSES                                                                                    \
    "10.* 192.168.* 169.254.* 172.16.* 172.17.* 172.18.* 172.19.* 172.20.* 172.21.* 172.22.* 172.23.* "      \
    "172.24.* 172.25.* 172.26.* 172.27.* 172.28.* 172.29.* 172.30.* 172.31.* 100.100.100.200 fc*:* fd*:*"

/* The first role that a value is given stands. One sighting that must not be blocked is enough. */
void listing_add(struct listing *listing, const char *type, const char *value, const char *role,
                 bool actionable)
{
    struct arena *arena = listing->model->arena;
    struct table *all = &listing->model->indicators;
    const char *key = arena_printf(arena, "%s %s", type, value);
    struct indicator *entry = listing->is_only_read && map_has(all->by_key, key)
                                  ? NULL
                                  : table_row(arena, all, key, sizeof *entry, LIMIT_REPORT_INDICATORS);

    if (!entry)
        return;
    if (!entry->type)
        *entry = (struct indicator){type, value, role, true, NULL};
    entry->actionable &=
        actionable && !listing->is_doubtful && listing->model->verdict.score >= SCORE_SUSPICIOUS;
    if (list_count(entry->citations) < CITED)
        list_add(arena, &entry->citations,
                 NEW(arena, struct citation, role,
                     listing->index < 0 ? listing->list
                                        : arena_printf(arena, "%s/%ld", listing->list, listing->index),
                     listing->process, listing->time));
}

const char *listing_type_of_host(const char *host)
{
    struct in6_addr address;

    return inet_pton(AF_INET, host, &address) == 1    ? "ipv4"
           : inet_pton(AF_INET6, host, &address) == 1 ? "ipv6"
                                                      : "domain";
}

bool listing_is_noise(const struct listing *listing, const char *host)
{
    if (text_fits(listing_type_of_host(host), "domain"))
        return !strchr(host, '.') || text_fits_any(host, GUEST_NAMES) ||
               host[strspn(host, "abcdefghijklmnopqrstuvwxyz0123456789._-")];
    return text_fits_any(host, GUEST_ADDRESSES) || (text_fits(listing->model->record.net, "simulated") &&
                                                    text_fits_any(host, INTERNET_MADE_UP_ADDRESSES));
}

bool listing_may_block(const struct listing *listing, const char *host, enum standing_of_host worst)
{
    return well_known_find(listing->well_known, host) <= worst &&
           (text_fits(listing_type_of_host(host), "domain") || !text_fits_any(host, PRIVATE_ADDRESSES));
}

void listing_add_host(struct listing *listing, const char *host, const char *role)
{
    if (!listing_is_noise(listing, host))
        listing_add(listing, listing_type_of_host(host), host, role,
                    listing_may_block(listing, host, HOST_UNKNOWN));
}

void listing_add_url(struct listing *listing, const char *url, const char *role)
{
    const char *start = strstr(url, "://");

    if (!start || !text_fits_any(url, "http://* https://* ftp://*"))
        return;
    start += strlen("://");

    const char *path = start + strcspn(start, "/");
    char *host = *start == '[' ? xasprintf("%.*s", (int)strcspn(start + 1, "]"), start + 1)
                               : xasprintf("%.*s", (int)strcspn(start, ":/"), start);

    if (!listing_is_noise(listing, host))
        listing_add(listing, "url", url, role,
                    listing_may_block(listing, host, strlen(path) > 1 ? HOST_SHARED : HOST_UNKNOWN));
    free(host);
}

void listing_read(struct listing *listing, const char *pointer, const GPtrArray *rows,
                  void (*take)(struct listing *listing, const void *row))
{
    listing->list = pointer;
    listing->index = 0;
    listing->process = &no_process;
    listing->time = -1;
    for (const void *row; (row = list_at(rows, (size_t)listing->index)); listing->index++)
        take(listing, row);
}
