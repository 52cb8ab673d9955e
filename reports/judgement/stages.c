#include "reports/judgement/stages.h"

#include <string.h>

#include "common/limits.h"
#include "common/run_folder.h"
#include "common/text.h"
#include "reports/judgement/levels.h"
#include "reports/model/programs.h"

#define SEARCHED_BYTES (4 * MIB)

json_object *stages_programs(json_object *report)
{
    json_object *programs = json_object_new_object(), *processes = json_member(report, "processes");

    for (size_t i = json_count(processes); i-- > 0;) {
        char *path = programs_file(json_at(processes, i));

        json_set_int(programs, path, (int64_t)i);
        free(path);
    }
    return programs;
}

bool stages_was_run(json_object *programs, json_object *file)
{
    for (size_t i = 0; i < json_count(json_member(file, "paths")); i++)
        if (json_member(programs, json_as_text(json_at(json_member(file, "paths"), i))))
            return true;
    return false;
}

const char *stages_origin(json_object *programs, json_object *file)
{
    json_object *transfers = json_member(file, "transfers");

    for (size_t i = 0; i < json_count(transfers); i++)
        if (stages_was_run(programs, json_at(transfers, i)))
            return json_text(json_at(transfers, i), "url");
    return programs_download_of(file);
}

static bool any(json_object *rows, bool (*fits)(json_object *row))
{
    for (size_t i = 0; i < json_count(rows); i++)
        if (fits(json_at(rows, i)))
            return true;
    return false;
}

/* `words` ends with NULL, and is in lower case. */
static bool mentions(struct cursor file, const char *const *words)
{
    size_t length = cursor_first(file, SEARCHED_BYTES).left;
    uint8_t *lower = xcalloc(length + 1, 1);

    for (size_t i = 0; i < length; i++)
        lower[i] =
            (uint8_t)(file.data[i] >= 'A' && file.data[i] <= 'Z' ? file.data[i] + 'a' - 'A' : file.data[i]);
    while (*words && !memmem(lower, length, *words, strlen(*words)))
        words++;
    free(lower);
    return *words != NULL;
}

static json_object *process_of(json_object *report, int64_t id)
{
    return json_at(json_member(report, "processes"), (size_t)id - 1);
}

static bool is_any(json_object *process)
{
    return process != NULL;
}

static bool was_read_by(json_object *report, json_object *paths, bool (*fits)(json_object *process))
{
    json_object *files = json_member(report, "files");

    for (size_t i = 0; i < json_count(files); i++) {
        json_object *file = json_at(files, i), *users = json_member(file, "processes");

        if (!json_has_text(paths, json_text(file, "path")) ||
            !json_has_text(json_member(file, "ops"), "read"))
            continue;
        for (size_t j = 0; j < json_count(users); j++)
            if (fits(process_of(report, json_object_get_int64(json_at(users, j)))))
                return true;
    }
    return false;
}

static bool descends_from(json_object *report, json_object *process, int64_t pid)
{
    while (process && json_int(process, "ppid") != pid)
        process = process_of(report, json_int(process, "parent"));
    return process != NULL;
}

/* A shell starts a pipeline from the left, so an interpreter that is older than the downloader read something
 * else, unless it started that. */
static bool may_have_been_piped(json_object *report, json_object *file)
{
    json_object *processes = json_member(report, "processes"),
                *downloader = process_of(report, json_int(file, "process"));

    if (json_count(json_member(file, "paths")) && !was_read_by(report, json_member(file, "paths"), is_any))
        return false;
    for (size_t i = 0; i < json_count(processes); i++) {
        json_object *process = json_at(processes, i);

        if (programs_is_piped_code(process) && (json_int(process, "pid") >= json_int(downloader, "pid") ||
                                                descends_from(report, downloader, json_int(process, "pid"))))
            return true;
    }
    return false;
}

/* A script that went neither to a file nor to the output went into a variable, from which it can be
 * evaluated. */
static bool ran_stand_in(json_object *report, json_object *programs, json_object *file)
{
    json_object *paths = json_member(file, "paths");
    bool is_script = strstr(json_text(file, "type"), "script");
    bool printed =
        (int64_t)strlen(json_text(json_member(report, "run"), "stdout")) >= json_int(file, "size") &&
        strstr(json_text(json_member(report, "run"), "stdout"), "#!");

    if (!json_flag(file, "simulated"))
        return false;
    if (stages_was_run(programs, file) || may_have_been_piped(report, file))
        return true;
    return is_script && (json_count(paths) ? was_read_by(report, paths, programs_is_interpreter) : !printed);
}

static const char *find_stand_in_that_ran(json_object *report)
{
    json_object *programs = stages_programs(report), *dropped = json_member(report, "dropped");
    const char *found = NULL;

    for (size_t i = 0; !found && i < json_count(dropped); i++) {
        json_object *file = json_at(dropped, i);

        if (ran_stand_in(report, programs, file))
            found = programs_download_of(file) ? stages_origin(programs, file) : "a download";
    }
    json_object_put(programs);
    return found;
}

static bool failed_to_connect(json_object *row)
{
    const char *address = json_text(row, "dst");

    return !text_fits_any(address, "127.* ::1") && !strchr(address, ':') &&
           (json_text_is(row, "proto", "tcp") || json_text_is(row, "service", "dns") ||
            json_int(row, "dport") == 69) &&
           text_fits_any(json_text(row, "result"), "no_answer refused blocked unreachable");
}

static bool failed_to_resolve(json_object *row)
{
    return json_text_is(row, "type", "A") && !json_count(json_member(row, "answers"));
}

static bool failed_to_get(json_object *row)
{
    return json_int(row, "status") >= 400 || !json_int(row, "status");
}

static bool failed_to_agree(json_object *row)
{
    return !json_text_is(row, "handshake", "completed");
}

static bool is_simulated(json_object *row)
{
    return json_flag(row, "simulated");
}

/* A search of PATH fails in each folder but one, so those of the system are no sign. */
static bool failed_to_run(json_object *file)
{
    return (json_has_text(json_member(file, "failed"), "execute") ||
            json_has_text(json_member(file, "failed"), "chmod")) &&
           !text_fits_any(json_text(file, "path"), "/bin/* /sbin/* /usr/bin/* /usr/sbin/* /usr/local/*bin/*");
}

/* A sample that checks each step leaves no trace of the next, so the file itself is searched for one. */
static bool means_to_run_more(json_object *report, struct cursor entry)
{
    static const char *const in_scripts[] = {"chmod", "| sh",     "|sh",        "| bash",  "|bash",  "eval",
                                             "exec(", "system(",  "subprocess", "sh -c",   "&& sh ", "; sh ",
                                             "\nsh ", "&& bash ", "; bash ",    "\nbash ", "&& ./",  "; ./",
                                             "\n./",  "&& . ",    "source ",    "memfd",   NULL};
    json_object *elf = json_member(json_member(report, "static"), "elf"),
                *imports = json_member(elf, "imports");

    for (size_t i = 0; i < json_count(imports); i++)
        if (text_fits_any(json_as_text(json_at(imports, i)), "exec* fexecve system popen memfd_create"))
            return true;
    return any(json_member(report, "files"), failed_to_run) ||
           any(json_member(report, "processes"), programs_is_piped_code) ||
           (elf ? !json_count(imports) : mentions(entry, in_scripts));
}

static bool any_fetch_failed(json_object *network)
{
    return any(json_member(network, "connections"), failed_to_connect) ||
           any(json_member(network, "dns"), failed_to_resolve) ||
           any(json_member(network, "http"), failed_to_get) ||
           any(json_member(network, "tls"), failed_to_agree);
}

static bool acted_after(json_object *rows, const char *flag, double time)
{
    for (size_t i = 0; i < json_count(rows); i++)
        if ((!flag || json_flag(json_at(rows, i), flag)) && json_number(json_at(rows, i), "t") > time)
            return true;
    return false;
}

/* An inventory reads the same files as a check does, but prints what it found and names no hypervisor. */
static const char *find_check_before_leaving(json_object *report, struct cursor entry)
{
    static const char *const names[] = {"vmware",  "qemu",      "virtualbox",  "vbox",
                                        "kvm",     "bochs",     "hypervisor",  "openstack",
                                        "sandbox", "tracerpid", "detect-virt", NULL};
    json_object *signatures = json_member(report, "signatures"), *run = json_member(report, "run");

    for (size_t i = 0; json_text_is(run, "outcome", OUTCOME_COMPLETED) && i < json_count(signatures); i++) {
        json_object *signature = json_at(signatures, i), *attack = json_member(signature, "attack");
        json_object *evidence = json_at(json_member(signature, "evidence"), 0);
        double time = json_number(evidence, "t");
        bool is_check = false;

        for (size_t j = 0; j < json_count(attack); j++)
            is_check |= text_fits_any(json_as_text(json_at(attack, j)), "T1497 T1497.001 T1497.002 T1622");
        if (is_check && !acted_after(json_member(report, "files"), "changed", time) &&
            !acted_after(json_member(json_member(report, "network"), "connections"), NULL, time) &&
            (!*json_text(run, "stdout") || mentions(entry, names)))
            return json_text(evidence, "text");
    }
    return NULL;
}

void stages_list_doubts(json_object *report, struct cursor entry, struct strings *doubts)
{
    const char *net = json_text(json_member(report, "run"), "net"),
               *stand_in = find_stand_in_that_ran(report);
    const char *check = find_check_before_leaving(report, entry);
    const char *advice =
        text_fits(net, "air-gapped")
            ? "Re-run with --net simulated to see its next step, or --net full for the real one."
        : text_fits(net, "full") ? "If you have that file, serve it with --responses under --net simulated."
                                 : "Re-run with --net full, or serve the real file with --responses.";

    if (stand_in)
        strings_add(doubts, "Only the first stage was seen: it ran our stand-in for %s. %s", stand_in,
                    advice);
    else if (any(json_member(report, "dropped"), is_simulated) &&
             any(json_member(report, "files"), failed_to_run))
        strings_add(
            doubts,
            "Only the first stage was seen: our stand-in for a download lacked what it meant to run. %s",
            advice);
    else if (any_fetch_failed(json_member(report, "network")) && means_to_run_more(report, entry))
        strings_add(doubts,
                    "Only the first stage may have been seen: it failed to fetch something, and is made to "
                    "run more. %s",
                    advice);
    if (check)
        strings_add(
            doubts,
            "It checked for a sandbox (%s) and then left, so it may have held back. Re-run with another "
            "--engine or --user, or with the check taken out.",
            check);
}
