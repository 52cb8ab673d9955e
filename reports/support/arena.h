/*
 * An arena owns all the structs, texts, lists and maps of one analysis, and frees them together. Lists and
 * maps are GLib's. Each starts as NULL, which reads as empty, and is made when something is first added.
 */
#pragma once

#include <glib.h>

#include "common/memory.h"
#include "common/text.h"

struct arena;

struct arena *arena_make(void);
void arena_free(struct arena *arena);
/* Takes over a block from malloc, and returns it. */
void *arena_own(struct arena *arena, void *block);
void *arena_copy(struct arena *arena, const void *block, size_t size);
#define NEW(arena, type, ...) ((type *)arena_copy(arena, &(type){__VA_ARGS__}, sizeof(type)))

/* Equal texts are stored once. NULL stays NULL. */
const char *arena_text(struct arena *arena, const char *text);
/* The same for a new string, which it frees. */
const char *arena_take(struct arena *arena, char *text);
#define arena_printf(arena, ...) arena_take(arena, xasprintf(__VA_ARGS__))
/* Bytes as text_escape spells them. The second takes a string, or NULL. */
const char *arena_escape(struct arena *arena, const void *bytes, size_t length);
const char *arena_bytes(struct arena *arena, const char *bytes);
/* With its ASCII letters small. */
#define arena_lower(arena, text) arena_take(arena, g_ascii_strdown(text, -1))
/* As path_tidy. A path that is tidy already is returned as it is. */
const char *arena_path(struct arena *arena, const char *folder, const char *path);

/* Returns the item, which is never NULL and is not copied. */
void *list_add(struct arena *arena, GPtrArray **list, const void *item);
/* A new list of the strings, as text_escape spells them. */
GPtrArray *list_of_bytes(struct arena *arena, const struct strings *strings);
size_t list_count(const GPtrArray *list);
/* NULL past the end. For a list of texts, the second gives "" there. */
void *list_at(const GPtrArray *list, size_t index);
const char *list_text(const GPtrArray *list, size_t index);
bool list_has(const GPtrArray *texts, const char *text);
bool list_equals(const GPtrArray *texts, const GPtrArray *others);
/* Adds a text unless the list has it, or has `limit` items. */
void list_include(struct arena *arena, GPtrArray **texts, const char *text, size_t limit);
/* The items, followed by NULL. */
void *list_items(const GPtrArray *list);
/* The list must not grow meanwhile. */
#define FOR_EACH(type, item, list)                                                                           \
    for (__typeof__(type) *(item), **item##_ = list_items(list); ((item) = *item##_); item##_++)

/* A map's keys are texts, which it copies. Returns the value, which may be NULL. */
void *map_set(struct arena *arena, GHashTable **map, const char *key, const void *value);
void *map_get(GHashTable *map, const char *key);
bool map_has(GHashTable *map, const char *key);
/* Counts one more under the key, and returns how many there were before. */
size_t map_tally(struct arena *arena, GHashTable **map, const char *key);
size_t map_count(GHashTable *map, const char *key);
/* The same for maps whose keys are numbers. */
void *by_number_set(struct arena *arena, GHashTable **map, int64_t key, const void *value);
void *by_number_get(GHashTable *map, int64_t key);
