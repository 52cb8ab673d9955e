#include "reports/support/arena.h"

#include <string.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

#include "common/limits.h"

struct arena {
    GStringChunk *chunk;
    GHashTable *texts;
    GPtrArray *blocks, *lists, *maps;
};

/* A sample could choose keys that collide under a known hash. Our address is random, and serves as a seed. */
static guint hash_text(const void *text)
{
    return (guint)XXH3_64bits_withSeed(text, strlen(text), (uintptr_t)arena_make);
}

static guint hash_number(const void *number)
{
    return (guint)XXH3_64bits_withSeed(&number, sizeof number, (uintptr_t)arena_make);
}

struct arena *arena_make(void)
{
    return g_memdup2(&(struct arena){g_string_chunk_new(64 * KIB), g_hash_table_new(hash_text, g_str_equal),
                                     g_ptr_array_new_with_free_func(free),
                                     g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref),
                                     g_ptr_array_new_with_free_func((GDestroyNotify)g_hash_table_unref)},
                     sizeof(struct arena));
}

void arena_free(struct arena *arena)
{
    if (!arena)
        return;
    g_ptr_array_unref(arena->maps);
    g_ptr_array_unref(arena->lists);
    g_ptr_array_unref(arena->blocks);
    g_hash_table_unref(arena->texts);
    g_string_chunk_free(arena->chunk);
    free(arena);
}

void *arena_own(struct arena *arena, void *block)
{
    g_ptr_array_add(arena->blocks, block);
    return block;
}

void *arena_copy(struct arena *arena, const void *block, size_t size)
{
    return arena_own(arena, g_memdup2(block, size));
}

const char *arena_text(struct arena *arena, const char *text)
{
    char *kept = text ? g_hash_table_lookup(arena->texts, text) : NULL;

    if (text && !kept)
        g_hash_table_add(arena->texts, kept = g_string_chunk_insert(arena->chunk, text));
    return kept;
}

const char *arena_take(struct arena *arena, char *text)
{
    const char *kept = arena_text(arena, text);

    free(text);
    return kept;
}

const char *arena_escape(struct arena *arena, const void *bytes, size_t length)
{
    struct buffer text = {0};

    text_escape(&text, bytes, length);
    return arena_take(arena, buffer_release(&text));
}

const char *arena_bytes(struct arena *arena, const char *bytes)
{
    return bytes ? arena_escape(arena, bytes, strlen(bytes)) : NULL;
}

const char *arena_path(struct arena *arena, const char *folder, const char *path)
{
    bool is_tidy = *path == '/' && !strstr(path, "//") && !strstr(path, "/.") && !text_ends_with(path, "/");

    return is_tidy ? path : arena_take(arena, path_tidy(folder, path));
}

void *list_add(struct arena *arena, GPtrArray **list, const void *item)
{
    if (!*list)
        g_ptr_array_add(arena->lists, *list = g_ptr_array_new_null_terminated(1, NULL, true));
    g_ptr_array_add(*list, (void *)item);
    return (void *)item;
}

GPtrArray *list_of_bytes(struct arena *arena, const struct strings *strings)
{
    GPtrArray *list = NULL;

    for (size_t i = 0; i < strings->count; i++)
        list_add(arena, &list, arena_bytes(arena, strings->items[i]));
    return list;
}

size_t list_count(const GPtrArray *list)
{
    return list ? list->len : 0;
}

void *list_at(const GPtrArray *list, size_t index)
{
    return list && index < list->len ? list->pdata[index] : NULL;
}

const char *list_text(const GPtrArray *list, size_t index)
{
    return list_at(list, index) ?: "";
}

bool list_has(const GPtrArray *texts, const char *text)
{
    return g_strv_contains(list_items(texts), text);
}

bool list_equals(const GPtrArray *texts, const GPtrArray *others)
{
    return g_strv_equal(list_items(texts), list_items(others));
}

void list_include(struct arena *arena, GPtrArray **texts, const char *text, size_t limit)
{
    if (list_count(*texts) < limit && !list_has(*texts, text))
        list_add(arena, texts, text);
}

void *list_items(const GPtrArray *list)
{
    static void *const none = NULL;

    return list ? list->pdata : (void *)&none;
}

void *map_set(struct arena *arena, GHashTable **map, const char *key, const void *value)
{
    if (!*map)
        g_ptr_array_add(arena->maps, *map = g_hash_table_new(hash_text, g_str_equal));
    g_hash_table_insert(*map, (void *)arena_text(arena, key), (void *)value);
    return (void *)value;
}

void *map_get(GHashTable *map, const char *key)
{
    return map ? g_hash_table_lookup(map, key) : NULL;
}

bool map_has(GHashTable *map, const char *key)
{
    return map && g_hash_table_contains(map, key);
}

size_t map_count(GHashTable *map, const char *key)
{
    return GPOINTER_TO_SIZE(map_get(map, key));
}

size_t map_tally(struct arena *arena, GHashTable **map, const char *key)
{
    size_t before = map_count(*map, key);

    map_set(arena, map, key, GSIZE_TO_POINTER(before + 1));
    return before;
}

void *by_number_set(struct arena *arena, GHashTable **map, int64_t key, const void *value)
{
    if (!*map)
        g_ptr_array_add(arena->maps, *map = g_hash_table_new(hash_number, NULL));
    g_hash_table_insert(*map, GSIZE_TO_POINTER(key), (void *)value);
    return (void *)value;
}

void *by_number_get(GHashTable *map, int64_t key)
{
    return map ? g_hash_table_lookup(map, GSIZE_TO_POINTER(key)) : NULL;
}
