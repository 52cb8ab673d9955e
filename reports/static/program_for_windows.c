#include "reports/static/program_for_windows.h"

#include "common/binary/assembly.h"
#include "common/clock.h"
#include "reports/document/columns.h"
#include "reports/static/entropy.h"

#include <stdlib.h>
#include <string.h>
#include <yara.h>

#define SCAN_SECONDS 10
#define SUBSYSTEM_WINDOWED 2
#define SUBSYSTEM_CONSOLE 3

#define ASK_VERSION(key)                                                                                     \
    "rule " #key " { condition: console.log(\"" #key " \", pe.version_info[\"" #key "\"]) }"

/* libyara knows the names that an imphash gives to numbered imports, and reads Authenticode and versions. */
#define QUESTIONS                                                                                            \
    "import \"pe\" import \"console\""                                                                       \
    "rule imphash { condition: pe.number_of_imports > 0 and console.log(\"imphash \", pe.imphash()) }"       \
    "rule signer { condition: pe.number_of_signatures > 0 and console.log(\"signer \", "                     \
    "pe.signatures[0].subject) }" ASK_VERSION(OriginalFilename) ASK_VERSION(FileDescription)                 \
        ASK_VERSION(ProductName) ASK_VERSION(CompanyName) ASK_VERSION(FileVersion)

static int take_answer(YR_SCAN_CONTEXT *scan, int message, void *data, void *pe)
{
    (void)scan;
    if (message != CALLBACK_MSG_CONSOLE_LOG)
        return CALLBACK_CONTINUE;

    char **parts = g_strsplit(data, " ", 2);

    json_set_bytes(g_ascii_isupper(**parts) ? json_member(pe, "version") : pe, parts[0], parts[1]);
    g_strfreev(parts);
    return CALLBACK_CONTINUE;
}

static void ask_yara(json_object *pe, struct cursor file)
{
    YR_COMPILER *compiler = NULL;
    YR_RULES *rules = NULL;

    json_set(pe, "imphash", NULL);
    json_set(pe, "signer", NULL);
    json_set_object(pe, "version");
    if (yr_initialize() != ERROR_SUCCESS)
        return;
    if (yr_compiler_create(&compiler) == ERROR_SUCCESS &&
        !yr_compiler_add_string(compiler, QUESTIONS, NULL) &&
        yr_compiler_get_rules(compiler, &rules) == ERROR_SUCCESS) {
        yr_rules_scan_mem(rules, file.data, file.left, 0, take_answer, pe, SCAN_SECONDS);
        yr_rules_destroy(rules);
    }
    if (compiler)
        yr_compiler_destroy(compiler);
    yr_finalize();
}

static json_object *describe_section(const struct pe_section *section)
{

    const char rights[] = {section->flags & PE_SECTION_READ ? 'r' : '-',
                           section->flags & PE_SECTION_WRITE ? 'w' : '-',
                           section->flags & PE_SECTION_EXECUTE ? 'x' : '-', '\0'};

    return OBJECT({"name", json_bytes(section->name, strlen(section->name))},
                  AS("size", (int64_t)section->size), AS("stored", (int64_t)section->content.left),
                  AS("rights", rights), {"entropy", entropy_as_json(section->content)});
}

static json_object *describe(const struct pe_facts *facts)
{
    json_object *pe = json_object_new_object();
    char *number = xasprintf("machine %#x", facts->machine);

    json_set_text(pe, "machine", pe_machine_name(facts->machine) ? pe_machine_name(facts->machine) : number);
    json_set_int(pe, "bits", facts->bits);
    json_set_text(pe, "type",
                  facts->is_driver                         ? "driver"
                  : facts->is_library                      ? "library"
                  : facts->subsystem == SUBSYSTEM_WINDOWED ? "windowed program"
                  : facts->subsystem == SUBSYSTEM_CONSOLE  ? "console program"
                                                           : "program");
    json_set_flag(pe, "dotnet", facts->is_dotnet);
    json_set_date(pe, "linked", (int64_t)facts->timestamp * SECOND);
    EXTEND(pe, FORMAT("entry", "%#x", facts->entry));

    json_object *sections = json_set_array(pe, "sections");

    for (size_t i = 0; i < facts->section_count; i++)
        json_append(sections, describe_section(&facts->sections[i]));
    json_set(pe, "imports", json_bytes_list(&facts->imports));
    json_set(pe, "exports", json_bytes_list(&facts->exports));
    json_set_int(pe, "overlay_bytes", (int64_t)facts->overlay_bytes);
    json_set_flag(pe, "cut_off", facts->is_cut_off);
    free(number);

    return pe;
}

static json_object *describe_assembly(struct cursor file, const struct pe_facts *facts)
{
    struct assembly_facts assembly;
    json_object *described = assembly_examine(file, facts, &assembly)
                                 ? OBJECT({"types", json_bytes_list(&assembly.types)},
                                          {"user_strings", json_bytes_list(&assembly.user_strings)},
                                          {"resources", json_bytes_list(&assembly.resources)},
                                          {"references", json_bytes_list(&assembly.references)},
                                          {"imports", json_bytes_list(&assembly.imports)})
                                 : NULL;

    assembly_facts_free(&assembly);
    return described;
}

json_object *program_for_windows_read_claims(struct cursor file)
{
    json_object *claims = json_object_new_object();

    ask_yara(claims, file);
    return claims;
}

json_object *program_for_windows_describe(struct cursor file)
{
    struct pe_facts facts;
    json_object *pe = pe_examine(file, &facts) ? describe(&facts) : NULL;

    if (pe)
        json_set(pe, "assembly", describe_assembly(file, &facts));
    pe_facts_free(&facts);
    if (pe) {
        ask_yara(pe, file);
        json_set_flag(pe, "signed", json_member(pe, "signer"));
    }
    return pe;
}
