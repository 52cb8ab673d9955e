/* tar and expand. Windows' tar is libarchive's, which reads cabinets too, so Linux's build of it does the
 * work. */
#include "introspection/windows/tools/tools.h"

LONG WINAPI __wine_unix_spawnvp(char *const *words, int wait); /* NOLINT: ntdll's name */

static char *linux_path(const wchar_t *path)
{
    char *(*convert)(const wchar_t *) = late_function(L"kernel32", "wine_get_unix_file_name");

    return convert(path) ?: to_utf8(path);
}

/* Wine keeps the working folder to itself. */
static int run_tar(char **given, int count)
{
    char **words = calloc((size_t)count + 5, sizeof *words);

    memcpy(words, (char *[]){"/usr/bin/env", "-C", linux_path(L"."), "/usr/bin/bsdtar"}, 4 * sizeof *words);
    memcpy(words + 4, given, (size_t)count * sizeof *words);

    int status = __wine_unix_spawnvp(words, true);

    free(words);
    return status;
}

int tar(struct words words)
{
    char **converted = (char **)words.items;

    for (int i = 1; i < words.count; i++)
        converted[i] = fits(words.items[i], L"*:\\*|*:/*") ? linux_path(words.items[i])
                                                           : to_utf8(replace(words.items[i], L"\\", L"/"));
    return run_tar(converted + 1, words.count - 1);
}

int expand(struct words words)
{
    const wchar_t *paths[2] = {NULL, L"."};
    struct bytes file = {0};

    for (int i = 1, count = 0; i < words.count && count < 2; i++)
        if (!wcschr(L"/-", *words.items[i]))
            paths[count++] = words.items[i];
    if (!paths[0] || !read_whole(paths[0], &file))
        return FAIL(1, L"Can't open input file: %s.\n", paths[0] ?: L"");

    DWORD kind = GetFileAttributesW(paths[1]);
    bool into_folder = kind != INVALID_FILE_ATTRIBUTES && kind & FILE_ATTRIBUTE_DIRECTORY;
    const wchar_t *target = full_path(paths[1]);

    if (strncmp(file.data, "SZDD", 4) == 0)
        return NOT_DONE;
    if (strncmp(file.data, "MSCF", 4) != 0)
        return !write_whole(into_folder ? format(L"%s\\%s", target, name_of(paths[0])) : target, file);
    if (into_folder)
        return run_tar((char *[]){"-xf", linux_path(paths[0]), "-C", linux_path(target)}, 4);
    return run_tar((char *[]){"-xf", linux_path(paths[0]), "-C",
                              linux_path(format(L"%.*s", (int)(name_of(target) - target), target)), "-s",
                              to_utf8(format(L"|.*|%s|", name_of(target)))},
                   6);
}
