#include "introspection/agent/connections.h"

#include <netinet/tcp.h>
#include <string.h>

#include "common/io.h"
#include "common/limits.h"
#include "common/text.h"

/* A row is "N: LOCAL:PORT REMOTE:PORT STATE ...". An address is in hexadecimal, each four bytes reversed. */
static bool awaits(char *row)
{
    struct strings words = {0};

    strings_split(&words, row, " :");

    long state = words.count > 5 ? strtol(words.items[5], NULL, 16) : 0;
    bool open = state >= TCP_ESTABLISHED && state <= TCP_FIN_WAIT2 && !text_ends_with(words.items[3], "7F") &&
                strcmp(words.items[3], "00000000000000000000000001000000") != 0;

    strings_free(&words);
    return open;
}

bool connections_await_outside(int proc)
{
    struct buffer table = {0};
    struct error ignored;
    bool found = false;

    read_file(proc, "net/tcp", 16 * MIB, &table, &ignored);
    read_file(proc, "net/tcp6", 16 * MIB, &table, &ignored);
    for (char *rest = (char *)table.data; !found && rest;)
        found = awaits(strsep(&rest, "\n"));
    buffer_free(&table);
    return found;
}
