#include "detonator/settings/options.h"

#include <ctype.h>
#include <string.h>

#include "common/text.h"
#include "images/names.h"

static const struct option_description table[OPTION_COUNT] = {
    [OPTION_OUT] = {"out", "DIR", NULL, false, false, "where the evidence and the reports go"},
    [OPTION_JSON] = {"json", NULL, NULL, false, false, "print JSON instead of the summary"},
    [OPTION_NET] = {"net", "MODE", "simulated", false, true, "air-gapped, simulated, host-only or full"},
    [OPTION_RESPONSES] = {"responses", "FILE", NULL, false, true,
                          "chosen answers for the simulated internet"},
    [OPTION_REPLAY] = {"replay", "RUN", NULL, false, false, "answer as the servers of an earlier run did"},
    [OPTION_TIMEOUT] = {"timeout", "SECONDS", "120", false, true, "limit on real time"},
    [OPTION_GUEST_TIME] = {"guest-time", "SECONDS", "600", false, true, "limit by the guest's clock"},
    [OPTION_REAL_TIME] = {"real-time", NULL, "no", false, true, "skip no idle time"},
    [OPTION_TRIGGER] = {"trigger", "LIST", "boot,login", false, true,
                        "set off what waits for these; also reboot, or none"},
    [OPTION_ENGINE] = {"engine", "NAME", "auto", false, true, "auto, kvm or emulated"},
    [OPTION_IMAGE] = {"image", "NAME", IMAGE_AUTO, false, true, "the guest image, by name or digest"},
    [OPTION_BUILD_IMAGE] = {"build-image", NULL, "no", false, true, "build the image that a sample needs"},
    [OPTION_EXPORT] = {"export", "NAME", NULL, false, false,
                       "the function of a library to call, or a DLL's #NUMBER"},
    [OPTION_COMMAND] = {"command", "TEXT", NULL, false, false,
                        "a shell command to run in a folder, or on the sample"},
    [OPTION_DEPENDENCIES] = {"dependencies", "DIR", NULL, false, true,
                             "a folder of packages that a sample may depend on"},
    [OPTION_FAIL_ON] = {"fail-on", "VERDICT", NULL, false, false,
                        "exit with 1 for this verdict or a worse one"},
    [OPTION_PROFILE] = {"profile", "NAME", "server", false, true,
                        "what the guest looks like: server or workstation"},
    [OPTION_CPUS] = {"cpus", "N", "4", false, true, "how many processors the sample sees"},
    [OPTION_MEMORY] = {"memory", "SIZE", "8G", false, true, "how much memory it sees"},
    [OPTION_SEED] = {"seed", "N", NULL, false, true, "chooses the profile's names, as a report gives it"},
    [OPTION_PAUSE_AT] = {"pause-at", "MOMENT", NULL, false, false,
                         "start, or network: before the sample's first packet"},
    [OPTION_LIFETIME] = {"lifetime", "SECONDS", "3600", false, true, "after which a live guest is stopped"},
    [OPTION_AS_SAMPLE] = {"as-sample", NULL, NULL, false, false, "count what it does towards the verdict"},
    [OPTION_FOLDER] = {"folder", "DIR", NULL, true, false, "a folder whose files may be read"},
    [OPTION_ALLOW_NET] = {"allow-net", "MODE", NULL, true, false, "let it choose host-only, or full"},
    [OPTION_USER] = {"user", "NAME", "root", false, true, "who runs it: root, user or one of your image's"},
    [OPTION_CLOCK] = {"clock", "ISO8601", NULL, false, true, "the guest's date, as in 2031-04-01T09:30Z"},
    [OPTION_ENV] = {"env", "K=V", NULL, true, true, "a variable for the sample"},
    [OPTION_STDIN] = {"stdin", "FILE", NULL, false, false, "the sample's standard input"},
    [OPTION_WITH] = {"with", "FILE", NULL, true, false, "a file to put beside the sample"},
    [OPTION_PASSWORD] = {"password", "P", NULL, true, true,
                         "tried on a locked file before the customary ones"},
    [OPTION_ENTRY] = {"entry", "PATH", NULL, true, false, "the member to run, or the link to follow"},
    [OPTION_INTERACT] = {"interact", NULL, "no", false, true,
                         "follow links and fill in forms in the full mode too"},
    [OPTION_YARA] = {"yara", "PATH", NULL, true, true, "more YARA rules, a file or a folder"},
    [OPTION_SIGMA] = {"sigma", "PATH", NULL, true, true, "more Sigma rules, a file or a folder"},
    [OPTION_SURICATA] = {"suricata", "PATH", NULL, true, true, "Suricata rules, a file or a folder"},
    [OPTION_SILENCE] = {"silence", "RULE", NULL, true, true, "the id, name or title of a rule to leave out"},
    [OPTION_WEIGHT] = {"weight", "RULES=N", NULL, true, true, "how much a rule, a file or a folder counts"},
    [OPTION_EXTRACTORS] = {"extractors", "PATH", NULL, true, true,
                           "more configuration extractors, in Python"},
    [OPTION_WELL_KNOWN] = {"well-known", "FILE", NULL, true, true, "more sites that are never actionable"},
    [OPTION_REPEAT] = {"repeat", "N", "1", false, false, "runs of each sample in each mode"},
    [OPTION_WORKERS] = {"workers", "N", NULL, false, true, "runs at once (default: one for each processor)"},
    [OPTION_FORMAT] = {"format", "NAME", NULL, false, false,
                       "stix, misp, csv, cuckoo, cape, navigator or sarif"},
    [OPTION_FORCE] = {"force", NULL, NULL, false, false, "build afresh, with today's packages"},
    [OPTION_MIRROR] = {"mirror", "URL", NULL, false, true,
                       "the Debian mirror to use instead of this computer's"},
    [OPTION_POWERSHELL] = {"powershell", "FILE", NULL, false, true,
                           "an archive of PowerShell 7 for Windows x64 to build with, or none"},
    [OPTION_SELF_TEST] = {"self-test", NULL, NULL, false, false,
                          "also detonate some harmless samples, and time a restore"},
    [OPTION_LISTEN] = {"listen", "HOST:PORT", "127.0.0.1:8090", false, true,
                       "where the API and the pages are"},
    [OPTION_WATCH] = {"watch", "DIR", NULL, false, true, "a folder whose files are submitted"},
    [OPTION_OUTBOX] = {"outbox", "DIR", NULL, false, true, "where their results go (default: DIR/outbox)"},
    [OPTION_NO_AUTH] = {"no-auth", NULL, "no", false, true, "ask for no token; on loopback only"},
    [OPTION_QUEUE] = {"queue", "URL", NULL, false, true,
                      "postgresql://... (default: SQLite in the state folder)"},
    [OPTION_STORE] = {"store", "URL", NULL, false, true, "s3://BUCKET/PREFIX (default: the state folder)"},
    [OPTION_S3_ENDPOINT] = {"s3-endpoint", "URL", NULL, false, true,
                            "the store's server (default: Amazon's)"},
    [OPTION_SERVER] = {"server", "URL", NULL, false, true, "the service (default: this state folder's)"},
    [OPTION_TOKEN] = {"token", "TOKEN", NULL, false, true, "better given as DETONATOR_TOKEN"},
    [OPTION_CA_CERTIFICATE] = {"ca-certificate", "FILE", NULL, false, true,
                               "the authority to trust for HTTPS"},
    [OPTION_WAIT] = {"wait", NULL, NULL, false, false, "wait for the verdicts"},
    [OPTION_PRIORITY] = {"priority", "N", NULL, false, false, "higher runs first (default: 1)"},
    [OPTION_TAG] = {"tag", "TAG", NULL, true, false, "a label that groups tasks"},
    [OPTION_REFERENCE] = {"reference", "TEXT", NULL, false, false, "your own name for the task"},
    [OPTION_STATUS] = {"status", "NAME", NULL, false, false,
                       "pending, running, reported, failed, refused or cancelled"},
    [OPTION_VERDICT] = {"verdict", "NAME", NULL, false, false,
                        "clean, inconclusive, suspicious or malicious"},
    [OPTION_LIMIT] = {"limit", "N", "50", false, false, "how many to show, newest first"},
    [OPTION_SINCE] = {"since", "DATE", NULL, false, false, "only runs from this date on"},
    [OPTION_APPLY] = {"apply", NULL, NULL, false, false, "keep the rules, and update the reports"},
    [OPTION_READ_ONLY] = {"read-only", NULL, NULL, false, false, "the token can change nothing"},
    [OPTION_HELP] = {"help", NULL, NULL, false, false, "show this text"},
    [OPTION_ALLOW_FULL] = {"allow-full", "yes|no", "no", false, true, NULL},
    [OPTION_REQUIRE_CGROUPS] = {"require-cgroups", "yes|no", "no", false, true, NULL},
    [OPTION_MEMORY_CAP] = {"memory-cap", "SIZE", NULL, false, true, NULL},
    [OPTION_GUEST_QUOTA] = {"guest-quota", "SIZE", "8G", false, true, NULL},
    [OPTION_MAX_GUESTS] = {"max-guests", "N", "8", false, true, NULL},
    [OPTION_FULL_BLOCK] = {"full-block", "RANGE", NULL, true, true, NULL},
    [OPTION_FULL_RESOLVER] = {"full-resolver", "ADDRESS", "1.1.1.1", false, true, NULL},
    [OPTION_FULL_PACKET_RATE] = {"full-packet-rate", "N", "1000", false, true, NULL},
    [OPTION_FULL_CONNECTION_RATE] = {"full-connection-rate", "N", "20", false, true, NULL},
    [OPTION_FULL_NETWORK] = {"full-network", "RANGE", "10.26.0.0/24", false, true, NULL},
    [OPTION_HOST_ONLY_NETWORK] = {"host-only-network", "RANGE", "10.25.0.0/24", false, true, NULL},
    [OPTION_LAB_SERVER] = {"lab-server", "ADDRESS", NULL, false, true, NULL},
    [OPTION_TLS_CERTIFICATE] = {"tls-certificate", "FILE", NULL, false, true, NULL},
    [OPTION_TLS_KEY] = {"tls-key", "FILE", NULL, false, true, NULL},
    [OPTION_PUBLIC_URL] = {"public-url", "URL", NULL, false, true, NULL},
    [OPTION_OIDC_ISSUER] = {"oidc-issuer", "URL", NULL, false, true, NULL},
    [OPTION_OIDC_CLIENT_ID] = {"oidc-client-id", "TEXT", NULL, false, true, NULL},
    [OPTION_OIDC_CLIENT_SECRET] = {"oidc-client-secret", "TEXT", NULL, false, true, NULL},
    [OPTION_OIDC_GROUPS_CLAIM] = {"oidc-groups-claim", "NAME", "groups", false, true, NULL},
    [OPTION_OIDC_READ_ONLY_GROUP] = {"oidc-read-only-group", "NAME", NULL, true, true, NULL},
    [OPTION_OIDC_ANALYST_GROUP] = {"oidc-analyst-group", "NAME", NULL, true, true, NULL},
    [OPTION_OIDC_ADMINISTRATOR_GROUP] = {"oidc-administrator-group", "NAME", NULL, true, true, NULL},
    [OPTION_WEBHOOK] = {"webhook", "URL", NULL, true, true, NULL},
    [OPTION_WEBHOOK_SECRET] = {"webhook-secret", "TEXT", NULL, false, true, NULL},
    [OPTION_KEEP_DAYS] = {"keep-days", "DAYS", "90", false, true, NULL},
    [OPTION_KEEP_HISTORY_DAYS] = {"keep-history-days", "DAYS", "365", false, true, NULL},
    [OPTION_KEEP_IMAGES] = {"keep-images", "N", "10", false, true,
                            "how many versions of each the bucket keeps"},
    [OPTION_KEEP_WARM] = {"keep-warm", NULL, "yes", false, true, NULL},
    [OPTION_REUSE_DAYS] = {"reuse-days", "DAYS", NULL, false, true, NULL},
    [OPTION_SHARE] = {"share", "NAME=N", NULL, true, true, NULL},
    [OPTION_QUOTA] = {"quota", "NAME=N", NULL, true, true, NULL},
    [OPTION_FIRST_TOKEN] = {"first-token", "TEXT", NULL, false, true, NULL},
    [OPTION_KEEP_SIZE] = {"keep-size", "SIZE", NULL, false, true, NULL},
    [OPTION_MIN_FREE] = {"min-free", "SIZE", NULL, false, true, NULL},
    [OPTION_MAX_UPLOAD] = {"max-upload", "SIZE", "1G", false, true, NULL},
    [OPTION_WATCH_SETTLE] = {"watch-settle", "SECONDS", "5", false, true, NULL},
    [OPTION_RETRIES] = {"retries", "N", "1", false, true, NULL},
    [OPTION_LEASE] = {"lease", "SECONDS", "60", false, true, NULL},
};

const struct option_description *option_describe(enum option_id id)
{
    return &table[id];
}

enum option_id option_find(const char *name, size_t length)
{
    for (enum option_id id = 0; id < OPTION_COUNT; id++) {
        bool same = strlen(table[id].name) == length;

        for (size_t i = 0; same && i < length; i++)
            same = table[id].name[i] == (name[i] == '_' ? '-' : tolower((unsigned char)name[i]));
        if (same)
            return id;
    }
    return OPTION_COUNT;
}

bool option_is_among(enum option_id id, const char *names)
{
    return id < OPTION_COUNT && text_fits_any(table[id].name, names);
}

void options_print_help(FILE *stream, const char *names)
{
    for (enum option_id id = 0; id < OPTION_COUNT; id++) {
        const struct option_description *option = &table[id];

        if (id != OPTION_HELP && !option_is_among(id, names))
            continue;
        fprintf(stream, "  --%s %-*s%s%s", option->name, 20 - (int)strlen(option->name),
                option->value ? option->value : "", option->help, option->repeats ? "; may be repeated" : "");
        if (option->fallback && option->value)
            fprintf(stream, " (default: %s)", option->fallback);
        fputc('\n', stream);
    }
}

void options_add(struct options *options, enum option_id id, const char *value, const char *origin)
{
    if (!table[id].repeats) {
        strings_free(&options->values[id]);
        strings_free(&options->origins[id]);
    }
    strings_add(&options->values[id], "%s", value);
    strings_add(&options->origins[id], "%s", origin);
}

/* Moves `*arguments` to the last word that it used. */
static bool parse_option(struct options *options, char *const **arguments, const char *names,
                         struct error *error)
{
    const char *word = strcmp(**arguments, "-h") == 0 ? "--help" : **arguments;
    size_t length = strcspn(word, "=");
    enum option_id id = word[1] == '-' ? option_find(word + 2, length - 2) : OPTION_COUNT;
    const char *value = word[length] ? word + length + 1 : NULL;

    if (id != OPTION_HELP && !option_is_among(id, names))
        return error_refuse(error, "there is no option %.*s%s", (int)length, word,
                            option_is_among(OPTION_ENV, names) ? "; the sample's own arguments follow --"
                                                               : "");
    if (!table[id].value && value)
        return error_refuse(error, "--%s takes no value", table[id].name);
    if (table[id].value && !value)
        value = *++*arguments;
    if (table[id].value && (!value || !*value))
        return error_refuse(error, "--%s needs a value: %s", table[id].name, table[id].value);

    char *origin = xasprintf("--%s", table[id].name);

    options_add(options, id, value ? value : "yes", origin);
    free(origin);
    return true;
}

bool options_parse(struct options *options, char *const *arguments, const char *names, struct error *error)
{
    for (; *arguments && strcmp(*arguments, "--") != 0; arguments++) {
        if ((*arguments)[0] != '-' || !(*arguments)[1])
            strings_add(&options->operands, "%s", *arguments);
        else if (!parse_option(options, &arguments, names, error))
            return false;
    }
    /* With no operand before it, "--" also lets the operand start with a dash. */
    while (*arguments && arguments[1])
        strings_add(options->operands.count ? &options->rest : &options->operands, "%s", *++arguments);
    return true;
}

void options_read_environment(struct options *options)
{
    for (enum option_id id = 0; id < OPTION_COUNT; id++) {
        char *name = xasprintf("DETONATOR_%s", table[id].name);

        for (char *letter = name; *letter; letter++)
            *letter = (char)(*letter == '-' ? '_' : toupper((unsigned char)*letter));

        const char *value = getenv(name);

        if (table[id].is_setting && !options->values[id].count && value && *value)
            options_add(options, id, value, name);
        free(name);
    }
}

void options_inherit(struct options *options, const struct options *from)
{
    for (enum option_id id = 0; id < OPTION_COUNT; id++)
        for (size_t i = 0, count = options->values[id].count ? 0 : from->values[id].count; i < count; i++)
            options_add(options, id, from->values[id].items[i], from->origins[id].items[i]);
}

void options_list_flags(const struct options *options, const char *names, struct strings *words)
{
    for (enum option_id id = 0; id < OPTION_COUNT; id++)
        for (size_t i = 0;
             option_is_among(id, names) && options_is_flag(options, id) && i < options->values[id].count; i++)
            strings_add(words, "--%s%s%s", table[id].name, table[id].value ? "=" : "",
                        table[id].value ? options->values[id].items[i] : "");
}

bool options_is_flag(const struct options *options, enum option_id id)
{
    return options->origins[id].count && text_starts_with(options->origins[id].items[0], "--");
}

const char *options_get(const struct options *options, enum option_id id)
{
    return options->values[id].count ? options->values[id].items[0] : table[id].fallback;
}

void options_free(struct options *options)
{
    for (enum option_id id = 0; id < OPTION_COUNT; id++) {
        strings_free(&options->values[id]);
        strings_free(&options->origins[id]);
    }
    strings_free(&options->operands);
    strings_free(&options->rest);
}
