#include "detonator/run/choice.h"

#include <stdio.h>
#include <string.h>

#include "common/text.h"
#include "detonator/intake/launch.h"

static bool is_among(const struct strings *wanted, const char *path)
{
    for (size_t i = 0; i < wanted->count; i++)
        if (strcmp(wanted->items[i], path) == 0)
            return true;
    return false;
}

/* With a path to look for, a member is either wanted or not. */
static unsigned priority(const struct archive_member *member, const struct strings *wanted)
{
    return is_among(wanted, member->full_path) ? PROMISE_PROGRAM
           : wanted->count                     ? PROMISE_NONE
                                               : member->facts.promise;
}

bool choice_check_wanted(const struct archive *archive, const struct strings *wanted, struct error *error)
{
    for (size_t i = 0; i < wanted->count; i++) {
        struct buffer paths = {0};
        bool is_known = false;

        for (size_t at = 0; at < archive->count + archive->lead_count; at++) {
            const char *path = at < archive->count ? archive->members[at].full_path
                                                   : archive->leads[at - archive->count].url;

            is_known |= strcmp(path, wanted->items[i]) == 0;
            buffer_printf(&paths, "%s%s", at ? ", " : "", path);
        }
        if (!is_known)
            error_refuse(error, "the archive has no member %s; it has: %s", wanted->items[i],
                         paths.length ? buffer_text(&paths) : "none that can be read");
        buffer_free(&paths);
        if (!is_known)
            return false;
    }
    return true;
}

const char *archive_treatment(const struct archive_member *member)
{
    return member->is_chosen         ? "run"
           : member->opener          ? "unexamined"
           : member->is_read         ? "read"
           : member->facts.is_opened ? "opened"
           : member->facts.is_inert  ? "inert"
                                     : "unexamined";
}

void archive_list_unexamined(const struct archive *archive, struct strings *sentences)
{
    size_t omitted = archive->sentences_omitted;

    for (size_t i = 0; i < archive->unexamined.count; i++)
        strings_add(sentences, "%s", archive->unexamined.items[i]);
    for (const struct archive_member *member = archive->members; member < archive->members + archive->count;
         member++) {
        if (strcmp(archive_treatment(member), "unexamined") != 0)
            continue;
        if (sentences->count >= MAX_SENTENCES)
            omitted++;
        else if (member->facts.promise)
            strings_add(sentences, "%.300s was not run; --entry runs it", member->full_path);
        else
            strings_add(sentences, "%.300s (%.*s) was only scanned, and is not known to be inert",
                        member->full_path, (int)strcspn(member->facts.type, ",;"), member->facts.type);
    }
    if (omitted)
        strings_add(sentences, "%zu more parts were not examined either", omitted);
}

static void choose(struct choice *choice, struct archive *archive, size_t index)
{
    archive->members[index].is_chosen = true;
    choice->numbers[choice->count++] = (uint32_t)index + 1;
}

/* A file that is all that its archive holds is tried whatever it is, as it would be if it were submitted. */
static bool has_lone_file(const struct archive *archive)
{
    const struct archive_member *last = archive->count ? &archive->members[archive->count - 1] : NULL;

    for (size_t i = 0; i < archive->count; i++)
        if (archive->members[i].facts.container != i)
            return false;
    return last && !archive->unopened && last->file.content.length && !last->facts.is_opened &&
           !last->is_read &&
           !(archive->documents.length && (last->facts.is_inert || text_is(last->facts.how, "embedded")));
}

/* The first members leave room for links, and for what pages and macros give. */
void choice_add_members(struct choice *choice, struct archive *archive, const struct strings *wanted)
{
    size_t passed_over = 0, before = choice->count;
    size_t most = before + LIMIT_ENTRIES < LIMIT_GUESTS ? before + LIMIT_ENTRIES : LIMIT_GUESTS;

    for (unsigned rank = PROMISE_PROGRAM; rank > PROMISE_NONE; rank--)
        for (size_t i = choice->members_seen; i < archive->count; i++)
            if (priority(&archive->members[i], wanted) == rank)
                choice->count < most ? choose(choice, archive, i) : (void)passed_over++;
    if (!choice->count && !wanted->count && has_lone_file(archive))
        choose(choice, archive, archive->count - 1);
    if (passed_over)
        strings_add(&archive->unexamined,
                    "only %zu of its %zu runnable members were run; --entry chooses others", most - before,
                    most - before + passed_over);
    choice->members_seen = archive->count;
}

enum likeness {
    LIKE_NONE,
    LIKE_HOST,
    LIKE_ALL
};

static enum likeness compare_with_followed(const struct archive *archive, const char *url)
{
    const char *host = strstr(url, "://") + strlen("://");
    enum likeness most = LIKE_NONE;

    for (const struct archive_member *member = archive->members; member < archive->members + archive->count;
         member++) {
        if (member->opener == OPENER_URL && text_is(member->file.name, url))
            return LIKE_ALL;
        if (member->opener == OPENER_URL &&
            strncmp(member->file.name, url, (size_t)(host - url) + strcspn(host, "/?#")) == 0)
            most = LIKE_HOST;
    }
    return most;
}

static bool follow(struct choice *choice, struct archive *archive, struct submission *submission,
                   const struct archive_lead *lead, struct error *error)
{
    struct unpacker_member facts = {lead->facts.container, PROMISE_PROGRAM, .type = "URL"};

    memcpy(facts.how, lead->facts.how, sizeof lead->facts.how);

    struct archive_member *member = archive_add(archive, lead->url, facts);

    member->opener = OPENER_URL;
    choose(choice, archive, archive->count - 1);
    choice->members_seen = archive->count;
    choice->leads_followed++;
    return submission_make_file(submission, &member->file, lead->url, lead->url, error);
}

/* Hidden links go first, then one for each further site, and then the rest. */
bool choice_add_leads(struct choice *choice, struct archive *archive, struct submission *submission,
                      const struct strings *wanted, struct error *error)
{
    bool ok = true;

    for (int round = 0; round < 3; round++) {
        for (size_t i = choice->leads_seen; ok && i < archive->lead_count; i++) {
            const struct archive_lead *lead = &archive->leads[i];

            if (choice->count < LIMIT_GUESTS &&
                (wanted->count ? is_among(wanted, lead->url) : choice->leads_followed < LIMIT_LEADS) &&
                (round || lead->facts.is_hidden) &&
                compare_with_followed(archive, lead->url) < (round == 1 ? LIKE_HOST : LIKE_ALL))
                ok = follow(choice, archive, submission, lead, error);
        }
    }
    choice->leads_seen = archive->lead_count;
    return ok;
}
