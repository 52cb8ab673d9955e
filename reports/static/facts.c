#include "reports/static/facts.h"

#include <arpa/inet.h>
#include <elf.h>
#include <fuzzy.h>
#include <stdio.h>
#include <string.h>

#include "common/binary/elf.h"
#include "common/limits.h"
#include "reports/document/columns.h"
#include "reports/similarity/tlsh.h"
#include "reports/static/commands.h"
#include "reports/static/entropy.h"
#include "reports/static/program_for_windows.h"

#define MIN_STRING_BYTES 7
#define MAX_STRING_BYTES 240

static bool has_address(const char *text)
{
    for (size_t length; *(text += strcspn(text, "0123456789")); text += length) {
        char number[INET_ADDRSTRLEN];

        length = strspn(text, "0123456789.");
        snprintf(number, sizeof number, "%.*s", (int)length, text);
        if (length < sizeof number && inet_pton(AF_INET, number, &(struct in_addr){0}) == 1)
            return true;
    }
    return false;
}

/* Those with an address come before those with a path or a command. 0 is for the rest. */
static int notability(const char *text)
{
    static const char *const marks[] = {
        "/etc/", "/proc/", "/tmp/",  "/dev/",   "/var/",   "/bin/",      "/root/",     ".ssh",
        "wget ", "curl ",  "chmod ", "crontab", "busybox", "systemctl ", "LD_PRELOAD", "User-Agent"};

    if (strstr(text, "://") || strstr(text, ".onion") || has_address(text))
        return 2;
    for (size_t i = 0; i < COUNT_OF(marks); i++)
        if (strstr(text, marks[i]))
            return 1;
    return 0;
}

static GPtrArray *notable_strings(struct arena *arena, struct cursor file)
{
    GPtrArray *addresses = NULL, *others = NULL;

    for (size_t start = 0, end; start < file.left; start = end + (end == start)) {
        char text[MAX_STRING_BYTES + 1];

        for (end = start; end < file.left && end - start < MAX_STRING_BYTES && file.data[end] >= ' ' &&
                          file.data[end] <= '~';)
            end++;
        if (end - start < MIN_STRING_BYTES)
            continue;
        *(char *)mempcpy(text, file.data + start, end - start) = '\0';

        int rank = notability(text);
        GPtrArray **list = rank == 2 ? &addresses : &others;

        if (rank && list_count(*list) < LIMIT_REPORT_STRINGS)
            list_include(arena, list, arena_bytes(arena, text), SIZE_MAX);
    }
    FOR_EACH (const char, text, others)
        list_add(arena, &addresses, text);
    return addresses;
}

static json_object *describe_elf(struct arena *arena, const struct elf_facts *facts, size_t size,
                                 struct static_facts *kept)
{
    kept->machine = elf_machine_name(facts->machine) ?: arena_printf(arena, "machine %u", facts->machine);
    kept->elf_type = facts->shared_object                              ? "shared object"
                     : facts->type == ET_EXEC || facts->type == ET_DYN ? "program"
                     : facts->type == ET_REL                           ? "object file"
                     : facts->type == ET_CORE                          ? "core dump"
                                                                       : "unknown";
    kept->imports = list_of_bytes(arena, &facts->imports);
    kept->foreign = facts->machine && !elf_runs_in_guest(facts);
    kept->cut_off = facts->promised_bytes > size;
    return OBJECT(AS("machine", kept->machine), AS("bits", (int64_t)facts->bits),
                  AS("endian", facts->big_endian ? "big" : "little"), AS("type", kept->elf_type),
                  FORMAT("entry", "%#lx", facts->entry),
                  AS("interpreter", arena_bytes(arena, facts->interpreter)),
                  {"libraries", json_bytes_list(&facts->libraries)}, AS("imports", kept->imports),
                  AS("foreign", kept->foreign), AS("cut_off", kept->cut_off),
                  AS("sections_damaged", facts->sections_damaged));
}

json_object *facts_gather(struct arena *arena, struct cursor file, bool is_for_windows,
                          struct static_facts *kept)
{
    bool is_hashed = file.left <= LIMIT_SIMILARITY_BYTES;
    char tlsh[TLSH_TEXT_BYTES] = "", ssdeep[FUZZY_MAX_RESULT];
    struct elf_facts elf;

    if (is_hashed)
        tlsh_hash(file.data, file.left, tlsh);

    json_object *facts =
        OBJECT(NULL_UNLESS(*tlsh, "tlsh", tlsh),
               NULL_UNLESS(is_hashed && fuzzy_hash_buf(file.data, (uint32_t)file.left, ssdeep) == 0, "ssdeep",
                           ssdeep),
               {"entropy", entropy_as_json(file)},
               {"elf", elf_examine(file, &elf) ? describe_elf(arena, &elf, file.left, kept) : NULL},
               {"pe", program_for_windows_describe(file)}, AS("strings", notable_strings(arena, file)));

    if (is_for_windows)
        commands_extract(arena, file, kept);
    elf_facts_free(&elf);
    return facts;
}
