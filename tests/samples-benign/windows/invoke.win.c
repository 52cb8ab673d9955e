/*
 * invoke LIBRARY FUNCTION ARGUMENT...: calls that function. An argument is a number, "out" for some room, or
 * else a text, in which U+XXXX is that character. A few other first words make some network traffic instead.
 */
#include <winsock2.h>

#include "marker.h"

#define DOCUMENTATION_ADDRESS "192.0.2.1"
#define MOST_ARGUMENTS 10

static struct sockaddr *address_of(const char *host, int port)
{
    static struct sockaddr_in address = {.sin_family = AF_INET};

    address.sin_addr.s_addr = inet_addr(host);
    address.sin_port = htons((u_short)port);
    return (struct sockaddr *)&address;
}

static void send_text(int type, int port, const char *text)
{
    SOCKET line = socket(AF_INET, type, 0);

    if (connect(line, address_of(DOCUMENTATION_ADDRESS, port), sizeof(struct sockaddr_in)) == 0 && *text)
        send(line, text, (int)strlen(text), 0);
    closesocket(line);
}

static int make_traffic(const char *what, int port, const char *text)
{
    char name[32] = "";
    unsigned state = 1;

    WSAStartup(MAKEWORD(2, 2), &(WSADATA){0});
    if (strcmp(what, "send") == 0 || strcmp(what, "datagram") == 0)
        send_text(*what == 's' ? SOCK_STREAM : SOCK_DGRAM, port, text);
    if (strcmp(what, "listen") == 0)
        return bind(socket(AF_INET, SOCK_DGRAM, 0), address_of("0.0.0.0", port), sizeof(struct sockaddr_in));
    for (int i = 0; i < (strcmp(what, "flood") == 0 ? 300 : strcmp(what, "scan") == 0 ? 60 : 0); i++)
        send_text(SOCK_STREAM, *what == 'f' ? 80 : 1000 + i, "");
    for (int i = 0; strcmp(what, "names") == 0 && i < 40; i++) {
        for (int at = 0; at < 16; at++)
            name[at] = (char)('a' + ((state = state * 1103515245 + 12345) >> 16) % 26);
        memcpy(name + 16, ".test", sizeof ".test");
        gethostbyname(name);
    }
    return 0;
}

static void *make_text(const char *given)
{
    wchar_t *wide = calloc(strlen(given) + 1, sizeof *wide), *end = wide;

    for (unsigned number; *given; given++) {
        int is_number = sscanf(given, "U+%4x", &number) == 1; /* NOLINT: a mistake shows in the test */

        *end++ = is_number ? (wchar_t)number : (wchar_t)*given;
        given += is_number ? 5 : 0;
    }
    return wide;
}

int main(int argc, char **argv)
{
    static char room[4096];
    void *given[MOST_ARGUMENTS] = {0};

    exit_unless_in_test_guest();
    if (argc > 1 && (argc < 3 || isdigit((unsigned char)*argv[2])))
        return make_traffic(argv[1], argc > 2 ? (int)strtol(argv[2], NULL, 10) : 0,
                            argc > 3 ? argv[3] : "hello there");

    void *(*function)() =
        argc > 2 ? (void *(*)())(void *)GetProcAddress(LoadLibraryA(argv[1]), argv[2]) : NULL;

    SUCCEED(function);
    for (int i = 3; i < argc && i - 3 < MOST_ARGUMENTS; i++) {
        char *end;
        intptr_t number = strtoll(argv[i], &end, 0);

        given[i - 3] = strcmp(argv[i], "out") == 0 ? room
                       : !*end                     ? (void *)number /* NOLINT(performance-no-int-to-ptr) */
                       : argv[2][strlen(argv[2]) - 1] == 'W' ? make_text(argv[i])
                                                             : argv[i];
    }
    function(given[0], given[1], given[2], given[3], given[4], given[5], given[6], given[7], given[8],
             given[9]);
    return 0;
}
