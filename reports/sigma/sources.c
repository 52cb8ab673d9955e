#include "reports/sigma/sources.h"

#include <ctype.h>
#include <string.h>

#include "common/text.h"

#define ACTOR_FIELDS                                                                                         \
    "Image CommandLine CurrentDirectory User LogonId ProcessId ProcessGuid ParentImage ParentCommandLine "   \
    "ParentUser ParentProcessId ParentProcessGuid Ancestors Program Origin Cause StandardInput Fileless "    \
    "Computer ComputerName Platform OriginalFileName IntegrityLevel Description Product Company "
#define FILE_FIELDS "TargetFilename Operation Existed Succeeded Decoy "
#define REGISTRY_FIELDS "EventType TargetObject Details NewName Succeeded"

static const struct {
    const char *names, *fields; /* separated by spaces */
} sources[SOURCES] = {
    [SOURCE_PROCESS] = {"process_creation", ""},
    [SOURCE_ACTION] = {"process_action", "Action Detail TargetName TargetIsOwn Succeeded"},
    [SOURCE_FILE_EVENT] = {"file_event", FILE_FIELDS "LinkTarget"},
    [SOURCE_FILE_CONTENT] = {"file_content", FILE_FIELDS
                             "FileType Size Entropy Random Added sha256 Rewritten Downloaded IsSample"},
    [SOURCE_FILE_DELETE] = {"file_delete", FILE_FIELDS},
    [SOURCE_FILE_RENAME] = {"file_rename", FILE_FIELDS "SourceFilename AddedExtension"},
    [SOURCE_FILE_CHANGE] = {"file_change", FILE_FIELDS "Mode Attribute"},
    [SOURCE_FILE_ACCESS] = {"file_access", FILE_FIELDS "FileName Swept"},
    [SOURCE_CONNECTION] =
        {"network_connection",
         "DestinationIp DestinationPort DestinationHostname DestinationIsIpv6 SourceIp Protocol "
         "Initiated Service Result Sent BytesSent"},
    [SOURCE_LISTEN] = {"network_listen", "SourceIp SourcePort Protocol"},
    [SOURCE_SCAN] = {"network_scan", "DestinationIp DestinationPort Protocol Targets"},
    [SOURCE_DNS] = {"dns_query dns",
                    "QueryName QueryResults QueryStatus query answer record_type DestinationIp"},
    [SOURCE_HTTP] = {"proxy", "c-uri c-uri-query c-uri-extension c-useragent cs-method cs-host cs-cookie "
                              "cs-referrer cs-bytes sc-status dst_ip dst_port Body"},
    [SOURCE_AUDITD] = {"auditd", "type SYSCALL exe comm euid uid pid ppid cwd argc name nametype"},
    [SOURCE_REGISTRY_EVENT] = {"registry_event", REGISTRY_FIELDS},
    [SOURCE_REGISTRY_SET] = {"registry_set", REGISTRY_FIELDS},
    [SOURCE_REGISTRY_ADD] = {"registry_add", REGISTRY_FIELDS},
    [SOURCE_REGISTRY_DELETE] = {"registry_delete", REGISTRY_FIELDS},
    [SOURCE_REGISTRY_RENAME] = {"registry_rename", REGISTRY_FIELDS},
    [SOURCE_SCRIPT] = {"ps_script", "ScriptBlockText"},
};

size_t one_or_many_count(json_object *value)
{
    return json_object_is_type(value, json_type_array) ? json_count(value) : 1;
}

json_object *one_or_many_at(json_object *value, size_t index)
{
    return json_object_is_type(value, json_type_array) ? json_at(value, index) : value;
}

json_object *fact_get(const struct fact *fact, const char *field)
{
    json_object *value = json_member(fact->fields, field);

    return value ? value : json_member(fact->actor, field);
}

const char *fact_text(const struct fact *fact, const char *field)
{
    return json_as_text(one_or_many_at(fact_get(fact, field), 0));
}

struct fact fact_share(const struct fact *fact)
{
    return (struct fact){fact->source, json_object_get(fact->fields), json_object_get(fact->actor),
                         json_object_get(fact->evidence), NULL};
}

static json_object *replace_in(json_object *fields, const char *text, const char *other)
{
    json_object *copy = json_object_new_object();

    if (!fields)
        return copy;
    json_object_object_foreach (fields, name, held) {
        json_object *values = held ? json_set(copy, name, json_object_new_array()) : NULL;

        for (size_t i = 0; held && i < one_or_many_count(held); i++) {
            const char *rest = json_as_text(one_or_many_at(held, i));
            struct buffer value = {0};

            for (const char *found; (found = strstr(rest, text)); rest = found + strlen(text))
                buffer_printf(&value, "%.*s%s", (int)(found - rest), rest, other);
            buffer_add_text(&value, rest);
            json_append_text(values, buffer_text(&value));
            buffer_free(&value);
        }
    }
    return copy;
}

struct fact fact_replace(const struct fact *fact, const char *text, const char *other)
{
    return (struct fact){fact->source, replace_in(fact->fields, text, other),
                         replace_in(fact->actor, text, other), NULL, NULL};
}

void fact_release(struct fact *fact)
{
    json_object_put(fact->fields);
    json_object_put(fact->actor);
    json_object_put(fact->evidence);
    *fact = (struct fact){0};
}

bool source_find(json_object *logsource, enum source *source, struct error *error)
{
    const char *product = json_text(logsource, "product"), *category = json_text(logsource, "category");
    const char *name = *category ? category : json_text(logsource, "service");

    if (*product && !text_fits_any(product, "linux windows"))
        return error_set(error, "it is for %s, not Linux or Windows", product);
    for (*source = 0; *source < SOURCES; ++*source)
        if (text_fits_any(name, sources[*source].names))
            return true;
    if (*category)
        return error_set(error, "the category %s is not recorded", category);
    return error_set(error, "it searches the logs of %s, which are not recorded",
                     *name ? name : "the system");
}

const char *source_name(enum source source)
{
    return source == SOURCE_DNS ? "dns_query" : sources[source].names;
}

static char *find_word(const char *words, const char *name)
{
    for (size_t length; *words; words += length + (words[length] == ' ')) {
        length = strcspn(words, " ");
        if (length == strlen(name) && strncasecmp(words, name, length) == 0)
            return xasprintf("%.*s", (int)length, words);
    }
    return NULL;
}

char *source_field(enum source source, const char *name)
{
    char *field = find_word(sources[source].fields, name);

    if (source == SOURCE_AUDITD && *name == 'a' && isdigit((unsigned char)name[1]))
        return xstrdup(name);
    return field ? field : find_word(ACTOR_FIELDS, name);
}

bool source_may_have(enum source source, const char *field, const char *value)
{
    if (source == SOURCE_AUDITD && strcmp(field, "type") == 0)
        return text_fits_any(value, "EXECVE SYSCALL PATH");
    return source != SOURCE_AUDITD || strcmp(field, "SYSCALL") != 0 || text_fits(value, "execve");
}
