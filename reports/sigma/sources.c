#include "reports/sigma/sources.h"

#include <ctype.h>
#include <string.h>

#include "common/text.h"

#define IN(source) (UINT64_C(1) << SOURCE_##source)
#define ALL ((UINT64_C(1) << SOURCES) - 1) /* the fields of the process that acted */
#define FILES                                                                                                \
    (IN(FILE_EVENT) | IN(FILE_CONTENT) | IN(FILE_DELETE) | IN(FILE_RENAME) | IN(FILE_CHANGE) |               \
     IN(FILE_ACCESS))
#define REGISTRY                                                                                             \
    (IN(REGISTRY_EVENT) | IN(REGISTRY_SET) | IN(REGISTRY_ADD) | IN(REGISTRY_DELETE) | IN(REGISTRY_RENAME))
#define REACHES (IN(PROCESS_ACCESS) | IN(REMOTE_THREAD) | IN(INJECTION))
#define DOCUMENTS (IN(MAIL) | IN(LINK) | IN(ACTIVE))
#define COARSE (UINT64_C(1) << SOURCES) /* see field_is_coarse */

static const char *const source_names[SOURCES] = {
#define SOURCE(id, names) names,
#include "reports/sigma/sources.def"
};

static const struct {
    const char *name;
    uint64_t sources;
} fields[FIELDS] = {
#define FIELD(id, name, sources) [FIELD_##id] = {name, sources},
#include "reports/sigma/fields.def"
};

size_t one_or_many_count(json_object *value)
{
    return json_object_is_type(value, json_type_array) ? json_count(value) : 1;
}

json_object *one_or_many_at(json_object *value, size_t index)
{
    return json_object_is_type(value, json_type_array) ? json_at(value, index) : value;
}

bool source_find(json_object *logsource, enum source *source, struct error *error)
{
    const char *product = json_text(logsource, "product"), *category = json_text(logsource, "category");
    const char *name = *category ? category : json_text(logsource, "service");

    if (*product && !text_fits_any(product, "linux windows"))
        return error_with_code(error, ERROR_UNSUPPORTED, "it is for %s, not Linux or Windows", product);
    for (*source = SOURCES; *source > 0;)
        if (text_fits_any(name, source_names[--*source]))
            return true;
    if (*category)
        return error_with_code(error, ERROR_UNSUPPORTED, "the category %s is not recorded", category);
    return error_with_code(error, ERROR_UNSUPPORTED, "it searches the logs of %s, which are not recorded",
                           *name ? name : "the system");
}

const char *source_name(enum source source)
{
    return source == SOURCE_DNS ? "dns_query" : source_names[source];
}

bool source_find_field(enum source source, const char *name, enum field *field)
{
    uint64_t wanted = source == SOURCES ? ALL : UINT64_C(1) << source;

    for (*field = FIELD_KEYWORDS + 1; *field < FIELD_ARGUMENTS; ++*field)
        if (fields[*field].sources & wanted && strcasecmp(fields[*field].name, name) == 0)
            return true;

    bool is_argument = wanted & IN(AUDITD) && *name == 'a' && isdigit((unsigned char)name[1]);
    char *end = "";
    unsigned long number = is_argument ? strtoul(name + 1, &end, 10) : AUDITED_ARGUMENTS;

    *field = *end || number >= AUDITED_ARGUMENTS ? FIELD_UNRECORDED : FIELD_ARGUMENTS + (unsigned)number;
    return is_argument;
}

bool source_may_have(enum field field, const char *value)
{
    static const char *const only[FIELDS] = {[FIELD_TYPE] = "EXECVE SYSCALL PATH",
                                             [FIELD_SYSCALL] = "execve",
                                             [FIELD_SYSTEM_EVENT] = "7045",
                                             [FIELD_SECURITY_EVENT] = "4697",
                                             [FIELD_PROVIDER] = "Service*Control*Manager"};

    return !only[field] || text_fits_any(value, only[field]);
}

const char *field_name(enum field field)
{
    return fields[field].name;
}

bool field_is_coarse(enum field field)
{
    return fields[field].sources & COARSE;
}
