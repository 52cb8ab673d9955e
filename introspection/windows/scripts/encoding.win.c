/* Undoes Microsoft's Script Encoder, which makes .vbe and .jse files. */
#include "introspection/windows/scripts/scripts.h"

#define OPENING L"#@~^"
#define CLOSING L"==^#~@"
#define NUMBER_LENGTH 6 /* a length follows the opening, and a sum comes before the closing */

/* What a tab and the characters from a space on stand for, in each of three alphabets, which take turns. */
static const char *const alphabets[] = {
    "{20!)[83=X:5e9\\VsfNEkbYx^}Jmq\000`\000S\000B'Hru17MR\"TjGd- "
    "\177.L]~loytC&v%$+(#A4\t*D\?w;UiacPgQIOFh|6pnz/_KZ,W",
    "W.GzVBj/"
    "&IA42[vrC89pEhqO\tbD#u\000~\000^\000wJa]\"KoN;LPg*}tT+-,0nkf5%!dMRc\?{x)(sY3\177mUS|:_eFX1ilZH'\\=$y7`Q "
    "6",
    "n-uR`q^I\\b})6 "
    "|z\177kc3+hQfv1dTC\000:\000~\000E,*t'7DyY/o&rj9{\?8wgSG4x]0#Z[lHUpi.L!$NP\tVs5aKX;W\"mM%(FJ2A=_OBe"};
static const char turns[] = "1201202002021020102011200210200211020201011201021020112001120102";

static wchar_t decode_one(const wchar_t **text, size_t place)
{
    static const wchar_t escapes[] = L"#&!*$", escaped[] = L"\r\n<>@";
    wchar_t unit = *(*text)++;
    const wchar_t *escape = unit == '@' && **text ? wcschr(escapes, **text) : NULL;

    if (escape) {
        ++*text;
        return escaped[escape - escapes];
    }
    if (unit > 0x7f || (unit < ' ' && unit != '\t'))
        return unit;
    return (wchar_t)alphabets[turns[place % (sizeof turns - 1)] - '0'][unit == '\t' ? 0 : unit - ' ' + 1];
}

const wchar_t *decode_script(const wchar_t *text)
{
    struct bytes plain = {0};

    for (const wchar_t *start, *end; (start = wcsstr(text, OPENING)) && (end = wcsstr(start, CLOSING));
         text = end + wcslen(CLOSING)) {
        const wchar_t *next = start + wcslen(OPENING) + NUMBER_LENGTH + wcslen(L"==");

        bytes_add(&plain, text, (size_t)(start - text) * sizeof *text);
        for (size_t place = 0; next < end - NUMBER_LENGTH;) {
            wchar_t unit = decode_one(&next, place);

            place += unit <= 0x7f;
            bytes_add(&plain, &unit, sizeof unit);
        }
    }
    bytes_add(&plain, text, wcslen(text) * sizeof *text);
    return (wchar_t *)plain.data;
}
