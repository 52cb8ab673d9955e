#include "reports/sites/well_known.h"

#include <arpa/inet.h>
#include <ctype.h>
#include <string.h>

#include "common/limits.h"
#include "common/text.h"

#define RANGES " ranges" /* a key that no name has, for a list of {range, standing} */

struct range {
    struct in6_addr first, last;
};

/* People paste URLs, wildcards and defanged names. */
static char *host_of(char *word)
{
    text_refang(word);
    word = strstr(word, "://") ? strstr(word, "://") + strlen("://") : word;
    word += strspn(word, "*.");
    if (strchr(word, '/') && !isdigit((unsigned char)strchr(word, '/')[1]))
        word[strcspn(word, "/")] = '\0';
    if (text_ends_with(word, "."))
        word[strlen(word) - 1] = '\0';
    text_lower(word);
    return word;
}

/* An IPv4 address becomes one of IPv6. Returns the bits that it has, or 0. */
static unsigned read_address(const char *text, size_t length, struct in6_addr *address)
{
    char *own = xasprintf("%.*s", (int)length, text);

    *address = (struct in6_addr){.s6_addr = {[10] = 0xff, [11] = 0xff}};

    unsigned bits = inet_pton(AF_INET, own, address->s6_addr + 12) == 1 ? 32
                    : inet_pton(AF_INET6, own, address) == 1            ? 128
                                                                        : 0;

    free(own);
    return bits;
}

/* "192.0.2.0/24" or "192.0.2.10-192.0.2.20". */
static bool read_range(const char *text, struct range *range)
{
    size_t length = strcspn(text, "/-");
    unsigned bits = read_address(text, length, &range->first);
    char *end;

    if (!bits || !text[length])
        return false;
    if (text[length] == '-')
        return read_address(text + length + 1, strlen(text + length + 1), &range->last) == bits &&
               memcmp(&range->first, &range->last, sizeof range->first) <= 0;

    unsigned long fixed = strtoul(text + length + 1, &end, 10);

    range->last = range->first;
    for (unsigned long bit = 128 - bits + fixed; fixed <= bits && bit < 128; bit++) {
        range->first.s6_addr[bit / 8] &= (uint8_t) ~(0x80 >> bit % 8);
        range->last.s6_addr[bit / 8] |= (uint8_t)(0x80 >> bit % 8);
    }
    return !*end && fixed <= bits;
}

static bool take_words(const struct strings *words, json_object *list)
{
    const char *mark = words->count > 1 ? words->items[1] : "", *host = host_of(words->items[0]);
    enum standing_of_host standing = !*mark                      ? HOST_WELL_KNOWN
                                     : text_fits(mark, "shared") ? HOST_SHARED
                                                                 : HOST_UNKNOWN;
    struct range range;

    if (words->count > 2 || (*mark && !text_fits_any(mark, "shared actionable")))
        return false;
    if (read_range(host, &range)) {
        json_object *ranges =
            json_member(list, RANGES) ? json_member(list, RANGES) : json_set_array(list, RANGES);
        json_object *row = json_append_object(ranges);

        json_set_text(row, "range", host);
        json_set_int(row, "standing", standing);
        return true;
    }
    if (!*host || host[strspn(host, "abcdefghijklmnopqrstuvwxyz0123456789.:_-")] ||
        (strchr(host, '-') && read_address(host, strcspn(host, "-"), &range.first) &&
         !host[strspn(host, "0123456789.-")]))
        return false;
    json_set_int(list, host, standing);
    return true;
}

void well_known_read(const char *path, json_object *list, struct strings *mistakes)
{
    struct buffer text = {0};
    struct error error;
    size_t number = 0;

    if (!read_text_file(path, LIMIT_RULE_FILE_BYTES, &text, &error))
        strings_add(mistakes, "%s", error.message);
    text_tidy_typed(&text);
    for (char *rest = (char *)text.data; rest;) {
        char *line = strsep(&rest, "\n");
        struct strings words = {0};

        number++;
        strings_split(&words, strsep(&line, "#"), " \t\r=,\"'");

        bool is_format = words.count && text_fits(words.items[0], "format");

        if (is_format && (words.count < 2 || strtol(words.items[1], NULL, 10) != WELL_KNOWN_FORMAT)) {
            strings_add(mistakes, "%s, line %zu: this version reads format %d, so the rest was skipped", path,
                        number, WELL_KNOWN_FORMAT);
            rest = NULL;
        } else if (words.count && !is_format && !take_words(&words, list) &&
                   mistakes->count < LIMIT_REPORT_EVIDENCE) {
            strings_add(mistakes,
                        "%s, line %zu was skipped: expected one name, address or range, and then perhaps "
                        "\"shared\" or "
                        "\"actionable\"",
                        path, number);
        }
        strings_free(&words);
    }
    buffer_free(&text);
}

static enum standing_of_host find_in_ranges(json_object *ranges, const struct in6_addr *address)
{
    struct range range;

    for (size_t i = json_count(ranges); i-- > 0;)
        if (read_range(json_text(json_at(ranges, i), "range"), &range) &&
            memcmp(&range.first, address, sizeof *address) <= 0 &&
            memcmp(address, &range.last, sizeof *address) <= 0)
            return (enum standing_of_host)json_int(json_at(ranges, i), "standing");
    return HOST_UNKNOWN;
}

enum standing_of_host well_known_find(json_object *list, const char *host)
{
    struct in6_addr address;

    if (!json_member(list, host) && read_address(host, strlen(host), &address))
        return find_in_ranges(json_member(list, RANGES), &address);
    while (!json_member(list, host) && strchr(host, '.'))
        host = strchr(host, '.') + 1;
    return (enum standing_of_host)json_int(list, host);
}
