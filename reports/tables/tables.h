/* The lists of names that a verdict depends on. Each is a file here, with an entry on each line. */
#pragma once

#include "common/buffer.h"
#include "common/embed.h"
#include "common/memory.h"

extern const struct embedded brands_txt, essential_commands_txt, former_techniques_txt, former_titles_txt,
    harmless_gaps_txt, interpreters_txt, developer_tools_txt, registries_txt, launching_imports_txt,
    launching_words_txt, relays_txt, sample_folders_txt, sandbox_techniques_txt, techniques_txt, tools_txt,
    sandbox_words_txt, script_hosts_txt, system_folders_txt, url_fetch_rules_txt;

/* Takes the first word of the next entry, and the rest of it. Returns false at the end of the table. */
bool table_next(struct cursor *rest, struct cursor *word, struct cursor *value);
/* Whether the text fits an entry, in which "*" stands for anything. */
bool table_lists(const struct embedded *table, const char *text);
/* Whether an entry, as a regular expression, is found in the bytes. Both ignore case. */
bool table_finds(const struct embedded *table, struct cursor bytes);
/* Adds the rest of each entry that starts with this word. */
void table_look_up_all(const struct embedded *table, const char *word, struct strings *values);
/* The rest of the first entry that starts with this word, as a new string; "" if there is none. */
char *table_look_up(const struct embedded *table, const char *word);
