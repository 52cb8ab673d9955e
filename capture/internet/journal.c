#include "capture/internet/journal.h"

#include <string.h>

#include "common/limits.h"
#include "common/stored/digest.h"

static void add_line(struct journal *journal, struct buffer *text, size_t *total, const char *line)
{
    if (strlen(line) >= LIMIT_JOURNAL_BYTES - *total) {
        journal->omitted++;
        return;
    }
    *total += strlen(line) + 1;
    buffer_printf(text, "%s\n", line);
}

void journal_add(struct journal *journal, json_object *line)
{
    add_line(journal, &journal->lines, &journal->line_bytes, json_compact(line));
    json_object_put(line);
}

void journal_add_key(struct journal *journal, const char *line)
{
    add_line(journal, &journal->keys, &journal->key_bytes, line);
}

static bool is_news(struct journal *journal, const struct digest *digest)
{
    if (!journal->known)
        journal->known = json_object_new_object();
    if (json_flag(journal->known, digest->hex))
        return false;
    json_set_flag(journal->known, digest->hex, true);
    return true;
}

/* The stand-ins have a limit, and a guest could fill the journal first, so these lines have room of their
 * own. */
void journal_note_made_up_hash(struct journal *journal, const char *sha256)
{
    struct digest mark = digest_of_text(sha256);

    if (!is_news(journal, &mark))
        return;
    journal->made_up++;
    buffer_printf(&journal->lines, "{\"event\":\"made_up\",\"sha256\":\"%s\"}\n", sha256);
}

void journal_note_made_up(struct journal *journal, struct cursor body)
{
    if (body.left)
        journal_note_made_up_hash(journal, digest_with("SHA256", body.data, body.left).hex);
}

void journal_keep(struct journal *journal, json_object *line, const char *key, struct cursor clear_text)
{
    struct digest digest = digest_with("SHA256", clear_text.data, clear_text.left);
    bool fits = journal->streams < LIMIT_STREAMS || json_flag(journal->known, digest.hex);

    json_set_text(line, key, clear_text.left && fits ? digest.hex : NULL);
    journal->omitted += clear_text.left && !fits;
    if (clear_text.left && fits && is_news(journal, &digest)) {
        journal->streams++;
        journal->keep(clear_text);
    }
}

void journal_free(struct journal *journal)
{
    buffer_free(&journal->lines);
    buffer_free(&journal->keys);
    json_object_put(journal->known);
}
