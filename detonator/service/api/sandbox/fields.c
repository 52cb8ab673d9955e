/* What the fields of their forms mean here. */
#include <string.h>
#include <time.h>

#include "capture/modes.h"
#include "common/text.h"
#include "detonator/service/api/sandbox/sandbox.h"

static void set_field(json_object *fields, const char *name, const char *text)
{
    if (text)
        json_append_text(json_member(fields, name) ? json_member(fields, name) : json_set_array(fields, name),
                         text);
}

/* Those who ask for Tor or a VPN must not be seen, and the simulated mode shows nobody anything. */
static bool take_route(json_object *fields, const char *route, struct error *error)
{
    enum net_mode net = text_fits_any(route, "none drop false")    ? NET_AIR_GAPPED
                        : text_fits_any(route, "inetsim tor vpn*") ? NET_SIMULATED
                        : text_fits(route, "internet")             ? NET_FULL
                                                                   : net_mode_find(route);

    if (net == NET_MODES)
        return error_refuse(
            error, "route is \"%.64s\", but must be none, drop, inetsim, tor, vpn or internet", route);
    set_field(fields, "net", net_mode_name(net));
    return true;
}

/* Options for Cuckoo's Windows monitor mean nothing here, and are ignored. */
static bool take_option(json_object *fields, const char *pair, bool has_many_passwords, struct error *error)
{
    const char *value = strchr(pair, '=');
    char *key = xasprintf("%.*s", (int)strcspn(pair, "= "), pair);
    struct strings words = {0};

    value = value ? value + 1 + strspn(value + 1, " ") : "";
    strings_split(&words, text_fits(key, "arguments") ? value : "", " ");
    for (size_t i = 0; i < words.count; i++)
        set_field(fields, "args", words.items[i]);
    text_lower(key);
    strings_free(&words);
    strings_split(&words, text_is(key, "password") ? value : "", has_many_passwords ? ":" : "");
    for (size_t i = 0; i < words.count; i++)
        set_field(fields, key, words.items[i]);
    if (text_fits_any(key, "env user image"))
        set_field(fields, key, value);
    /* Without a name, a library's exports are all called. */
    if (text_fits(key, "function") && !strchr(value, ':'))
        set_field(fields, "export", value);

    bool ok = !text_fits(key, "route") || !*value || take_route(fields, value, error);

    strings_free(&words);
    free(key);
    return ok;
}

/* Cuckoo writes a date as 04-01-2031 09:30:00, and takes a time-out of 0 for the default. */
bool cuckoo_translate(json_object *given, json_object *fields, struct error *error)
{
    const char *clock = fields_text(given, "clock"), *timeout = fields_text(given, "timeout"),
               *route = fields_text(given, "route");
    json_object *options = json_object_new_array();
    struct tm date = {0};
    char text[32];
    bool ok = !route || take_route(fields, route, error);

    if (clock && strptime(clock, "%m-%d-%Y %H:%M:%S", &date) &&
        strftime(text, sizeof text, "%Y-%m-%dT%H:%M:%S", &date))
        clock = text;
    set_field(fields, "clock", clock);
    set_field(fields, "timeout", timeout && strcmp(timeout, "0") != 0 ? timeout : NULL);
    set_field(fields, "reference", fields_text(given, "custom"));
    FOR_EACH_WORD (key, "priority", "tag", "url")
        set_field(fields, key, fields_text(given, key));
    if (fields_text(given, "owner")) {
        char *tag = xasprintf("owner:%s", fields_text(given, "owner"));

        set_field(fields, "tag", tag);
        free(tag);
    }
    fields_list(given, "options", options);

    bool has_many_passwords = false;

    FOR_EACH_ROW (option, options)
        has_many_passwords |= text_fits(json_as_text(option), "enable_multi_password=*");
    for (size_t i = 0; ok && i < json_count(options); i++)
        ok = take_option(fields, json_as_text(json_at(options, i)), has_many_passwords, error);
    json_object_put(options);
    return ok;
}
