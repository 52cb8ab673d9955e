#include "reports/static/facts.h"

#include <arpa/inet.h>
#include <elf.h>
#include <fuzzy.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "common/binary/elf.h"
#include "common/limits.h"
#include "reports/similarity/tlsh.h"
#include "reports/static/commands.h"
#include "reports/static/program_for_windows.h"

#define MIN_STRING_BYTES 7
#define MAX_STRING_BYTES 240

double facts_entropy(struct cursor file)
{
    size_t counts[256] = {0};
    double bits = 0;

    for (size_t i = 0; i < file.left; i++)
        counts[file.data[i]]++;
    for (size_t i = 0; i < COUNT_OF(counts); i++)
        if (counts[i])
            bits += (double)counts[i] / (double)file.left * log2((double)file.left / (double)counts[i]);
    return bits;
}

json_object *facts_entropy_as_json(struct cursor file)
{
    double bits = facts_entropy(file);
    char text[16];

    snprintf(text, sizeof text, "%.3f", bits);
    return json_object_new_double_s(bits, text);
}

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

static json_object *notable_strings(struct cursor file)
{
    json_object *addresses = json_object_new_array(), *others = json_object_new_array();

    for (size_t start = 0, end; start < file.left; start = end + (end == start)) {
        char text[MAX_STRING_BYTES + 1];

        for (end = start; end < file.left && end - start < MAX_STRING_BYTES && file.data[end] >= ' ' &&
                          file.data[end] <= '~';)
            end++;
        if (end - start < MIN_STRING_BYTES)
            continue;
        *(char *)mempcpy(text, file.data + start, end - start) = '\0';

        int rank = notability(text);
        json_object *list = rank == 2 ? addresses : others;

        if (rank && json_count(list) < LIMIT_REPORT_STRINGS && !json_has_text(list, text))
            json_append(list, json_bytes(text, end - start));
    }
    for (size_t i = 0; i < json_count(others); i++)
        json_append(addresses, json_object_get(json_at(others, i)));
    json_object_put(others);
    return addresses;
}

static json_object *describe_elf(const struct elf_facts *facts, size_t size)
{
    json_object *elf = json_object_new_object();
    const char *machine = elf_machine_name(facts->machine);
    char *entry = xasprintf("%#lx", facts->entry), *number = xasprintf("machine %u", facts->machine);

    json_set_text(elf, "machine", machine ? machine : number);
    json_set_int(elf, "bits", facts->bits);
    json_set_text(elf, "endian", facts->big_endian ? "big" : "little");
    json_set_text(elf, "type",
                  facts->shared_object                              ? "shared object"
                  : facts->type == ET_EXEC || facts->type == ET_DYN ? "program"
                  : facts->type == ET_REL                           ? "object file"
                  : facts->type == ET_CORE                          ? "core dump"
                                                                    : "unknown");
    json_set_text(elf, "entry", entry);
    json_set_bytes(elf, "interpreter", facts->interpreter);
    json_set(elf, "libraries", json_bytes_list(&facts->libraries));
    json_set(elf, "imports", json_bytes_list(&facts->imports));
    json_set_flag(elf, "foreign", facts->machine && !elf_runs_in_guest(facts));
    json_set_flag(elf, "cut_off", facts->promised_bytes > size);
    json_set_flag(elf, "sections_damaged", facts->sections_damaged);
    free(number);
    free(entry);
    return elf;
}

json_object *facts_gather(struct cursor file, bool is_for_windows)
{
    json_object *facts = json_object_new_object();
    char tlsh[TLSH_TEXT_BYTES], ssdeep[FUZZY_MAX_RESULT];
    struct elf_facts elf;

    tlsh_hash(file.data, file.left, tlsh);
    json_set_text(facts, "tlsh", *tlsh ? tlsh : NULL);
    json_set_text(facts, "ssdeep",
                  fuzzy_hash_buf(file.data, (uint32_t)file.left, ssdeep) == 0 ? ssdeep : NULL);
    json_set(facts, "entropy", facts_entropy_as_json(file));
    json_set(facts, "elf", elf_examine(file, &elf) ? describe_elf(&elf, file.left) : NULL);
    json_set(facts, "pe", program_for_windows_describe(file));
    json_set(facts, "strings", notable_strings(file));
    commands_extract(facts, cursor_first(file, is_for_windows ? file.left : 0));
    elf_facts_free(&elf);
    return facts;
}
