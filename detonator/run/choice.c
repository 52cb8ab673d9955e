#include "detonator/run/choice.h"

#include <string.h>

#include "detonator/intake/launch.h"

/* With a path to look for, a member is either wanted or not. */
static unsigned priority(const struct archive_member *member, const struct strings *wanted)
{
    for (size_t i = 0; i < wanted->count; i++)
        if (strcmp(wanted->items[i], member->full_path) == 0)
            return PROMISE_PROGRAM;
    return wanted->count ? PROMISE_NONE : member->facts.promise;
}

static bool check_wanted(const struct archive *archive, const struct strings *wanted, struct error *error)
{
    for (size_t i = 0; i < wanted->count; i++) {
        struct buffer paths = {0};
        size_t at = 0;

        for (; at < archive->count && strcmp(archive->members[at].full_path, wanted->items[i]) != 0; at++)
            buffer_printf(&paths, "%s%s", at ? ", " : "", archive->members[at].full_path);
        if (at == archive->count)
            error_refuse(error, "the archive has no member %s; it has: %s", wanted->items[i],
                         at ? buffer_text(&paths) : "none that can be read");
        buffer_free(&paths);
        if (at == archive->count)
            return false;
    }
    return true;
}

const char *archive_treatment(const struct archive_member *member)
{
    return member->is_chosen         ? "run"
           : member->facts.is_opened ? "opened"
           : member->facts.is_inert  ? "inert"
                                     : "unexamined";
}

static void list_unexamined(struct archive *archive)
{
    for (const struct archive_member *member = archive->members; member < archive->members + archive->count;
         member++) {
        if (strcmp(archive_treatment(member), "unexamined") != 0)
            continue;
        archive_note_unexamined(
            archive,
            member->facts.promise
                ? xasprintf("%.300s was not run; --entry runs it", member->full_path)
                : xasprintf("%.300s (%.*s) was only scanned, and is not known to be inert", member->full_path,
                            (int)strcspn(member->facts.type, ",;"), member->facts.type));
    }
    if (archive->sentences_omitted)
        strings_add(&archive->unexamined, "%zu more parts were not examined either",
                    archive->sentences_omitted);
}

/* A file that is all that its archive holds is tried whatever it is, as it would be if it were submitted. */
bool archive_choose(struct archive *archive, const struct strings *wanted, size_t chosen[LIMIT_ENTRIES],
                    size_t *count, struct error *error)
{
    size_t passed_over = 0;
    bool alone = archive->count > 0 && !archive->unopened;

    *count = 0;
    for (unsigned rank = PROMISE_PROGRAM; rank > PROMISE_NONE; rank--)
        for (size_t i = 0; i < archive->count; i++)
            if (priority(&archive->members[i], wanted) == rank)
                *count < LIMIT_ENTRIES ? chosen[(*count)++] = i : passed_over++;
    for (size_t i = 0; i < archive->count; i++)
        alone &= archive->members[i].facts.container == i;
    if (alone && !*count && archive->members[archive->count - 1].file.content.length &&
        !archive->members[archive->count - 1].facts.is_opened)
        chosen[(*count)++] = archive->count - 1;
    for (size_t i = 0; i < *count; i++)
        archive->members[chosen[i]].is_chosen = true;
    if (passed_over)
        strings_add(&archive->unexamined,
                    "only %d of its %zu runnable members were run; --entry chooses others", LIMIT_ENTRIES,
                    LIMIT_ENTRIES + passed_over);
    list_unexamined(archive);
    return check_wanted(archive, wanted, error);
}
