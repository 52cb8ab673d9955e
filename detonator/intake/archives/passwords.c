#include "detonator/intake/archives/passwords.h"

#include <string.h>

#include "common/limits.h"
#include "common/text.h"

#define READ_BYTES (256 * KIB)
#define MAX_WORD_BYTES 64
#define WORDS_AFTER_CUE 6
#define CUES "*pass* pw* *pwd* *code* key* pin* *kennwort* *contrase* *senha* *пароль* *密码* *パスワード*"

void passwords_add_customary(struct strings *passwords)
{
    strings_split(passwords, "infected malware virus password dangerous infected!", " ");
}

static void add_once(struct strings *passwords, const char *word, size_t length)
{
    for (size_t i = 0; i < passwords->count; i++)
        if (strlen(passwords->items[i]) == length && memcmp(passwords->items[i], word, length) == 0)
            return;
    if (length && length <= MAX_WORD_BYTES && passwords->count < LIMIT_PASSWORDS)
        strings_add(passwords, "%.*s", (int)length, word);
}

/* The marks around a word may be the sentence's or the password's, so each is tried both ways. */
static void add_word(struct strings *passwords, const char *word)
{
    static const char marks[] = "\"'`*()[]{}.,;:!?\xe2\x80\x98\x99\x9c\x9d\xc2\xab\xbb";
    const char *bare = word + strspn(word, marks), *labelled = strpbrk(word, ":=");
    size_t length = strlen(bare);

    add_once(passwords, word, strlen(word));
    add_once(passwords, bare, length);
    while (length && strchr(marks, bare[length - 1]))
        add_once(passwords, bare, --length);
    if (labelled && labelled[1] && !strpbrk(labelled + 1, ":=/"))
        add_word(passwords, labelled + 1);
}

/* Tags and no-break spaces part words. */
static void split_words(struct strings *words, struct cursor text)
{
    char *plain = xasprintf("%.*s", (int)cursor_first(text, READ_BYTES).left, text.data);

    for (char *at = plain; *at; at++) {
        size_t tag = *at == '<' ? strcspn(at + 1, "<>") + 1 : 0;

        if (tag && at[tag] == '>')
            memset(at, ' ', tag + 1);
        else if (text_starts_with(at, "&nbsp;") || text_starts_with(at, "\xc2\xa0"))
            memset(at, ' ', *at == '&' ? strlen("&nbsp;") : 2);
    }
    strings_split(words, plain, " \t\r\n");
    free(plain);
}

void passwords_add_words(struct strings *passwords, struct cursor text)
{
    struct strings words = {0};

    split_words(&words, text);
    for (size_t i = 0, near = 0; i < words.count; i++) {
        near = text_fits_any(words.items[i], CUES) ? WORDS_AFTER_CUE + 1 : near - (near > 0);
        if (near && strlen(words.items[i]) <= 2UL * MAX_WORD_BYTES)
            add_word(passwords, words.items[i]);
    }
    for (size_t i = 0; i < words.count && passwords->count < LIMIT_PASSWORDS; i++)
        if (strlen(words.items[i]) <= 2UL * MAX_WORD_BYTES)
            add_word(passwords, words.items[i]);
    strings_free(&words);
}
