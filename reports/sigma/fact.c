#include "reports/sigma/fact.h"

#include <stdio.h>
#include <string.h>

#include "common/limits.h"

#define CITED_BYTES 300

void fact_add_bytes(struct fact *fact, enum field field, const char *bytes)
{
    if (!bytes || !*bytes || fact->count == FACT_TEXTS)
        return;
    for (size_t i = 0; i < fact->count; i++)
        if (fact->texts[i].field == field && strcmp(fact->texts[i].text, bytes) == 0)
            return;
    fact->texts[fact->count++] = (struct field_text){field, bytes};
}

/* A NUL would end the text for a rule, so it reads as a space. */
void fact_add(struct fact *fact, enum field field, const char *text)
{
    struct buffer bytes = {0};

    if (text && strstr(text, "\\x")) {
        text_unescape(&bytes, text);
        for (size_t i = 0; i < bytes.length; i++)
            bytes.data[i] = bytes.data[i] ?: ' ';
        text = arena_take(fact->arena, buffer_release(&bytes));
    }
    fact_add_bytes(fact, field, text);
}

void fact_add_number(struct fact *fact, enum field field, int64_t number)
{
    char text[24];

    snprintf(text, sizeof text, "%ld", number);
    fact_add_bytes(fact, field, arena_text(fact->arena, text));
}

void fact_add_flag(struct fact *fact, enum field field, bool flag)
{
    fact_add_bytes(fact, field, flag ? "true" : "false");
}

const char *fact_next(const struct fact *fact, enum field field, size_t *at)
{
    for (size_t before = 0, next = *at; fact; before += fact->count, fact = fact->actor)
        for (; next < before + fact->count; next++)
            if (fact->texts[next - before].field == field) {
                *at = next + 1;
                return fact->texts[next - before].text;
            }
    return NULL;
}

const char *fact_text(const struct fact *fact, enum field field)
{
    return fact_next(fact, field, &(size_t){0}) ?: "";
}

static struct fact *copy(struct arena *arena, const struct fact *fact)
{
    struct fact *kept = arena_copy(arena, fact, sizeof *fact);

    kept->texts = arena_copy(arena, fact->texts, fact->count * sizeof *fact->texts);
    kept->is_kept = true;
    return kept;
}

const struct fact *fact_keep(const struct fact *fact)
{
    if (!fact || fact->is_kept)
        return fact;

    struct fact *kept = copy(fact->arena, fact);

    kept->actor = fact_keep(fact->actor);
    return kept;
}

const struct fact *fact_replace(struct arena *arena, const struct fact *fact, const char *text,
                                const char *other)
{
    struct fact *changed = copy(arena, fact);

    for (size_t i = 0; i < fact->count; i++) {
        GString *value = g_string_new(fact->texts[i].text);

        g_string_replace(value, text, other, 0);
        changed->texts[i].text = arena_own(arena, g_string_free(value, false));
    }
    changed->actor = fact->actor ? fact_replace(arena, fact->actor, text, other) : NULL;
    return changed;
}

void fact_cite(const struct fact *fact, GPtrArray **citations)
{
    const struct subject *subject = &fact->subject;
    char text[CITED_BYTES + 2] = "";

    if (list_count(*citations) == LIMIT_REPORT_EVIDENCE)
        return;
    for (size_t i = 0; i < COUNT_OF(subject->words); i++)
        g_strlcat(text, subject->words[i] ?: "", sizeof text);
    text[text_prefix_length(text, CITED_BYTES)] = '\0';
    FOR_EACH (const struct citation, citation, *citations)
        if (text_is(citation->text, text))
            return;

    const char *ref = subject->index >= 0 ? arena_printf(fact->arena, "%s/%ld", subject->list, subject->index)
                      : fact->process->id ? arena_printf(fact->arena, "/processes/%ld", fact->process->id - 1)
                                          : NULL;

    list_add(
        fact->arena, citations,
        NEW(fact->arena, struct citation, arena_text(fact->arena, text), ref, fact->process, fact->time));
}
