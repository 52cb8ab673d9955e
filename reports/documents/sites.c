#include "reports/documents/sites.h"

#include <libpsl.h>
#include <string.h>

#include "common/parsing/pattern.h"
#include "reports/tables/tables.h"

#define SHORTEST_IMITATED 5 /* letters; shorter names resemble too much */
#define SHORTEST_MISTYPED 7
#define LURING_WORDS "log*n sign*n secur* verif* account* support update* auth* billing service* online"

/* Letters of Cyrillic, Greek and extended Latin, then digits, with the letter that each passes for. */
static const char look_alikes[] = "аеорсухіјѕԁӏкмтвһԛԝαορνικτυεıłɡ0135i",
                  looks[] = "aeopcyxljsdlkmtbhqwaopvlktuellgolesl";

static const char *host_in(struct arena *arena, const char *start, size_t length)
{
    const char *user = memrchr(start, '@', length), *host = user ? user + 1 : start;
    char *raw = xasprintf("%.*s", (int)(start + length - host), host),
         *plain = g_uri_unescape_string(raw, NULL) ?: xstrdup(raw);
    char *name = plain + (*plain == '[');

    name[strcspn(name, *plain == '[' ? "]" : ":")] = '\0';
    if (text_ends_with(name, "."))
        name[strlen(name) - 1] = '\0';

    char *ascii = g_utf8_validate(name, -1, NULL) && strlen(name) < 1000 ? g_hostname_to_ascii(name) : NULL;
    const char *found = arena_lower(arena, arena_bytes(arena, ascii ?: name));

    free(ascii);
    free(plain);
    free(raw);
    return found;
}

const char *site_host_of_url(struct arena *arena, const char *url)
{
    const char *start = text_starts_with(url, "\\\\") ? url + 2
                        : strstr(url, "://")          ? strstr(url, "://") + 3
                                                      : "";

    return host_in(arena, start, strcspn(start, text_starts_with(url, "\\\\") ? "\\@" : "/\\?#"));
}

const char *site_host_of_address(struct arena *arena, const char *address)
{
    return address && strchr(address, '@') ? host_in(arena, address, strlen(address)) : "";
}

const char *site_of_host(struct arena *arena, const char *host)
{
    return arena_text(
        arena, (g_hostname_is_ip_address(host) ? NULL : psl_registrable_domain(psl_builtin(), host)) ?: host);
}

/* The brand's name, or NULL. */
static const char *owner_of(struct arena *arena, const char *host)
{
    struct cursor rest = {brands_txt.data, brands_txt.size}, brand, sites;

    while (*host && table_next(&rest, &brand, &sites))
        if (text_fits_any(site_of_host(arena, host), arena_escape(arena, sites.data, sites.left)))
            return arena_escape(arena, brand.data, brand.left);
    return NULL;
}

bool site_is_brand(struct arena *arena, const char *host)
{
    return owner_of(arena, host);
}

bool site_is_same(struct arena *arena, const char *host, const char *other)
{
    return text_is(site_of_host(arena, host), site_of_host(arena, other)) ||
           text_is(owner_of(arena, host), owner_of(arena, other));
}

/* Many a file's suffix is a top-level domain too, so a bare name must end in one of the commonest. */
const char *site_named_by(struct arena *arena, const char *text)
{
    struct cursor found;

    if (!text ||
        !pattern_is_in(
            "(?i)^[\\s<(\\[\"]*(?:https?://([^\\s/?#>)\\]\"]+\\.[^\\s/"
            "?#>)\\]\"]+)|(www\\.[\\w.-]+\\.[a-z]{2,})|"
            "([a-z0-9][a-z0-9.-]*\\.(?:com|net|org|gov|edu|co\\.uk|de|fr|io|test|example))(?:/\\S*)?\\s*$)",
            cursor_of_text(text), &found))
        return NULL;
    return host_in(arena, (const char *)found.data, found.left);
}

const char *site_brand_claimed(struct arena *arena, const char *words, const char *host)
{
    struct cursor rest = {brands_txt.data, brands_txt.size}, brand, sites;
    char *spaced = g_strcanon(g_ascii_strdown(words ?: "", -1), "abcdefghijklmnopqrstuvwxyz0123456789", ' ');
    const char *padded = arena_printf(arena, " %s ", spaced), *owner = owner_of(arena, host), *claimed = NULL;

    while (!claimed && table_next(&rest, &brand, &sites))
        if (strstr(padded, arena_printf(arena, " %.*s ", (int)brand.left, brand.data)) &&
            !text_fits_any(site_of_host(arena, host), arena_escape(arena, sites.data, sites.left)))
            claimed = arena_escape(arena, brand.data, brand.left);
    free(spaced);
    return owner ? NULL : claimed;
}

/* What a name looks like: without accents, and with each letter or pair as the one that it passes for. */
static const char *skeleton_of(struct arena *arena, const char *label)
{
    char *unicode = g_hostname_to_unicode(label),
         *parted = g_utf8_normalize(unicode ?: "", -1, G_NORMALIZE_NFKD);
    GString *shape = g_string_new("");

    for (const char *at = parted ?: ""; *at; at = g_utf8_next_char(at)) {
        const char *alike = g_utf8_strchr(look_alikes, -1, g_utf8_get_char(at));

        if (!g_unichar_ismark(g_utf8_get_char(at)))
            g_string_append_unichar(shape, alike
                                               ? (gunichar)looks[g_utf8_pointer_to_offset(look_alikes, alike)]
                                               : g_utf8_get_char(at));
    }
    g_string_replace(shape, "rn", "m", 0);
    g_string_replace(shape, "vv", "w", 0);
    free(parted);
    free(unicode);
    return arena_take(arena, g_string_free(shape, false));
}

/* One letter more, less or other, or two swapped. */
static bool is_one_slip(const char *one, const char *other)
{
    for (; *one && *one == *other; one++)
        other++;
    return (*one && strcmp(one + 1, other) == 0) || (*other && strcmp(one, other + 1) == 0) ||
           (*one && *other &&
            (strcmp(one + 1, other + 1) == 0 ||
             (one[0] == other[1] && one[1] == other[0] && strcmp(one + 2, other + 2) == 0)));
}

struct suspect {
    struct arena *arena;
    const char *dotted, *label,
        *skeleton;        /* its whole name after a dot, and the registered part's first label */
    struct strings words; /* of that label */
    bool has_lure;
};

static struct imitation compare(const struct suspect *suspect, const char *site)
{
    struct arena *arena = suspect->arena;
    const char *label = arena_printf(arena, "%.*s", (int)strcspn(site, "."), site);
    const char *skeleton = skeleton_of(arena, label), *likeness = NULL;

    if (strstr(suspect->dotted, arena_printf(arena, ".%s.", site)) && !text_is(suspect->label, label))
        return (struct imitation){site, "prefix"};
    if (strlen(label) < SHORTEST_IMITATED || text_is(suspect->label, label))
        return (struct imitation){0};
    if (text_is(suspect->skeleton, skeleton))
        likeness = "letters";
    else if (strlen(label) >= SHORTEST_MISTYPED && is_one_slip(suspect->label, label))
        likeness = "typo";
    for (size_t i = 0; !likeness && suspect->words.count > 1 && i < suspect->words.count; i++)
        if (text_is(skeleton_of(arena, suspect->words.items[i]), skeleton))
            likeness = !text_is(suspect->words.items[i], label) ? "letters"
                       : suspect->has_lure                      ? "words"
                                                                : NULL;
    return (struct imitation){likeness ? site : NULL, likeness};
}

struct imitation site_find_imitation(struct arena *arena, const char *host, const GPtrArray *own)
{
    const char *site = site_of_host(arena, host);
    struct suspect suspect = {arena, arena_printf(arena, ".%s", host),
                              arena_printf(arena, "%.*s", (int)strcspn(site, "."), site), .has_lure = false};
    struct cursor rest = {brands_txt.data, brands_txt.size}, brand, sites;
    struct imitation found = {0};

    if (!*host || g_hostname_is_ip_address(host) || owner_of(arena, host))
        return found;
    suspect.skeleton = skeleton_of(arena, suspect.label);
    strings_split(&suspect.words, suspect.label, "-");
    for (size_t i = 0; i < suspect.words.count; i++)
        suspect.has_lure |= text_fits_any(suspect.words.items[i], LURING_WORDS);
    while (!found.site && table_next(&rest, &brand, &sites)) {
        const char *all = arena_escape(arena, sites.data, sites.left);

        found = compare(&suspect, arena_printf(arena, "%.*s", (int)strcspn(all, " "), all));
    }
    for (size_t i = 0; !found.site && i < list_count(own); i++)
        found = compare(&suspect, site_of_host(arena, list_text(own, i)));
    strings_free(&suspect.words);
    return found;
}
