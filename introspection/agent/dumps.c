#include "introspection/agent/dumps.h"

#include <bpf/bpf.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "common/clock.h"
#include "common/io.h"
#include "common/limits.h"
#include "common/text.h"
#include "common/windows.h"
#include "introspection/agent/wine/carving.h"

#define PAGE_BYTES 4096
#define PAGE_PRESENT (1ULL << 63) /* bits of /proc/PID/pagemap */
#define PAGE_OF_FILE (1ULL << 61)
#define MAX_REGIONS 2048
#define MAX_SIGNATURES 256
#define MAX_SEARCHED_BYTES (64 * KIB * MIB) /* a program may reserve far more than it could ever touch */

struct dump {
    struct outbox *outbox;
    int memory, pagemap;
    size_t bytes, room, searched;
    struct wire_region regions[MAX_REGIONS];
    size_t region_count;
    bool cut;
    const struct trace *trace;
    uint32_t pid;
    bool is_searched;                    /* for programs: the area that is being sent */
    uint64_t signatures[MAX_SIGNATURES]; /* where a Windows program may start */
    size_t signature_count;
};

void dumps_begin(struct dumps *dumps)
{
    dumps->omitted = 0;
    dumps->count = dumps->bytes = 0;
}

/* A header that may go on in the next block is checked later. */
static void find_signatures(struct dump *dump, uint64_t address, const char *block, size_t length)
{
    enum {
        HEADER_OFFSET_AT = 0x3c
    };

    for (const char *at = block; dump->is_searched && dump->signature_count < MAX_SIGNATURES &&
                                 (at = memmem(at, length - (size_t)(at - block), "MZ", 2));
         at++) {
        struct cursor rest = {(const uint8_t *)at, length - (size_t)(at - block)};

        if (rest.left < KIB ||
            cursor_little(rest, cursor_little(rest, HEADER_OFFSET_AT, 4), 4) == ('P' | 'E' << 8))
            dump->signatures[dump->signature_count++] = address + (uint64_t)(at - block);
    }
}

static void send_pages(struct dump *dump, uint64_t address, size_t length)
{
    char block[WIRE_MAX_PAYLOAD / PAGE_BYTES * PAGE_BYTES];

    for (ssize_t count; length && !dump->cut; address += (size_t)count, length -= (size_t)count) {
        struct wire_region *last = dump->region_count ? &dump->regions[dump->region_count - 1] : NULL;
        bool follows = last && last->address + last->length == address;

        count = pread(dump->memory, block, length < sizeof block ? length : sizeof block, (off_t)address);
        if (count <= 0)
            return;
        /* Wine fills many megabytes with one value, to describe the memory that a program has only reserved.
         */
        if (dump->trace && memcmp(block, block + 1, (size_t)count - 1) == 0)
            continue;
        dump->cut =
            dump->bytes + (size_t)count > dump->room || (!follows && dump->region_count == MAX_REGIONS);
        if (dump->cut)
            return;
        if (follows)
            last->length += (size_t)count;
        else
            dump->regions[dump->region_count++] = (struct wire_region){address, (size_t)count};
        outbox_add_content(dump->outbox, block, (size_t)count);
        find_signatures(dump, address, block, (size_t)count);
        dump->bytes += (size_t)count;
    }
}

/* A page that is not in memory was never touched. A library's page that is still the file's is unchanged. */
static void send_area(struct dump *dump, uint64_t address, uint64_t end, bool library)
{
    uint64_t entries[512], mask = PAGE_PRESENT | (library ? PAGE_OF_FILE : 0);

    while (address < end && !dump->cut) {
        size_t count = (end - address) / PAGE_BYTES < COUNT_OF(entries) ? (end - address) / PAGE_BYTES
                                                                        : COUNT_OF(entries);

        if (pread(dump->pagemap, entries, count * sizeof *entries,
                  (off_t)(address / PAGE_BYTES * sizeof *entries)) != (ssize_t)(count * sizeof *entries))
            return;
        for (size_t first = 0, past; first < count; first = past + 1) {
            for (past = first; past < count && (entries[past] & mask) == PAGE_PRESENT;)
                past++;
            send_pages(dump, address + first * PAGE_BYTES, (past - first) * PAGE_BYTES);
        }
        address += count * PAGE_BYTES;
        dump->searched += count * PAGE_BYTES;
        dump->cut |= dump->searched > MAX_SEARCHED_BYTES;
    }
}

/* A line is "START-END PERMISSIONS OFFSET DEVICE INODE NAME". Code goes first, in case the room runs out. */
static void send_areas(struct dump *dump, const char *maps, bool executable)
{
    uint64_t skipped_to = 0;

    for (size_t length; *maps; maps += length + (maps[length] == '\n')) {
        char *rest;
        uint64_t start = strtoull(maps, &rest, 16), end = *rest ? strtoull(rest + 1, &rest, 16) : 0;
        const char *name = rest + strcspn(rest, "/[\n");

        length = strcspn(maps, "\n");
        if (dump->trace && start >= skipped_to)
            skipped_to = start + carving_runtime_bytes(dump->trace, dump->pid, start);
        start = start < skipped_to ? skipped_to / PAGE_BYTES * PAGE_BYTES : start;
        /* A program that is mapped from the drive is a file already, unless another process wrote over it. */
        dump->is_searched = dump->trace && !text_starts_with(name, "/usr/") &&
                            (!text_starts_with(name, WINDOWS_DRIVE "/") ||
                             exchanges_is_altered(dump->trace->calls.exchanges, dump->pid));
        if (strnlen(rest, 4) == 4 && (rest[3] == 'x') == executable && !text_starts_with(name, "[v"))
            send_area(dump, start, end,
                      text_starts_with(name, "/usr/") || text_starts_with(name, "/etc/") ||
                          (dump->trace && text_starts_with(name, WINDOWS_DRIVE "/windows/sys")));
    }
}

static int open_of(const struct dumps *dumps, uint64_t thread, const char *name)
{
    char path[48];

    snprintf(path, sizeof path, "%lu/%s", thread, name);
    return openat(dumps->proc, path, O_RDONLY | O_CLOEXEC);
}

/* Copies get only the first of the room, and the processes that are alive at the end have the last. */
static void dump_process(struct dumps *dumps, struct wire_event about, uint64_t thread, size_t most)
{
    static struct dump dump;
    struct buffer maps = {0};
    struct process process;
    size_t left = LIMIT_DUMPS_BYTES - dumps->bytes;

    if (dumps->only_job &&
        (bpf_map_lookup_elem(dumps->monitor->processes, &about.pid, &process) < 0 || !process.of_job))
        return;
    if (dumps->trace && trace_is_stock_process(dumps->trace, about.pid))
        return;
    if (dumps->count >= most) {
        dumps->omitted++;
        return;
    }

    int list = open_of(dumps, thread, "maps");

    dump = (struct dump){.outbox = dumps->outbox,
                         .memory = open_of(dumps, thread, "mem"),
                         .pagemap = open_of(dumps, thread, "pagemap"),
                         .trace = dumps->trace,
                         .pid = about.pid,
                         .room = left < LIMIT_DUMP_BYTES ? left : LIMIT_DUMP_BYTES};
    read_all(list, MIB, &maps);
    send_areas(&dump, buffer_text(&maps), true);
    send_areas(&dump, buffer_text(&maps), false);
    if (dump.bytes)
        outbox_report(dumps->outbox,
                      (struct wire_event){.kind = KIND_MEMORY,
                                          .instance = about.instance,
                                          .pid = about.pid,
                                          .flags = dump.cut ? FLAG_CUT : 0,
                                          .numbers = {dump.bytes}},
                      dump.regions, dump.region_count * sizeof *dump.regions);
    for (size_t i = 0; i < dump.signature_count; i++)
        carving_try(
            dumps->trace,
            &(struct wire_event){
                .time = (uint64_t)clock_steady(), .repeat = 1, .instance = about.instance, .pid = about.pid},
            dump.signatures[i]);
    dumps->count += dump.bytes != 0;
    dumps->omitted += dump.bytes == 0;
    dumps->bytes += dump.bytes;
    buffer_free(&maps);
    close_fd(&list);
    close_fd(&dump.memory);
    close_fd(&dump.pagemap);
}

/* Wine forks twice to start a program. */
static bool is_wines_fork(const struct dumps *dumps, uint64_t thread)
{
    char path[48], program[sizeof WINDOWS_LOADERS] = "";

    snprintf(path, sizeof path, "%lu/exe", thread);
    return dumps->trace && readlinkat(dumps->proc, path, program, sizeof program - 1) > 0 &&
           text_is(program, WINDOWS_LOADERS);
}

void dumps_take_request(struct dumps *dumps, const struct wire_event *request)
{
    size_t most = request->numbers[0] == DUMP_COPY     ? LIMIT_DUMPS / 4
                  : request->numbers[0] == DUMP_SAMPLE ? LIMIT_DUMPS
                                                       : LIMIT_DUMPS * 3 / 4;

    if (request->numbers[0] != DUMP_COPY || !is_wines_fork(dumps, request->numbers[1]))
        dump_process(dumps, *request, request->numbers[1], most);
}

void dumps_take_living(struct dumps *dumps)
{
    struct process process;
    uint32_t pid;

    for (unsigned reason = DUMP_OWN; reason != DUMP_NONE; reason--)
        for (const uint32_t *last = NULL; bpf_map_get_next_key(dumps->monitor->processes, last, &pid) == 0;
             last = &pid)
            if (bpf_map_lookup_elem(dumps->monitor->processes, &pid, &process) == 0 && process.dump == reason)
                dump_process(dumps, (struct wire_event){.instance = process.instance, .pid = pid}, pid,
                             LIMIT_DUMPS);
}
