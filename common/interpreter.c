#include "common/interpreter.h"

#include <string.h>

#include "common/text.h"

const char *interpreter_operand(const char *exe, char *const *argv)
{
    bool is_shell = text_ends_with(exe, "sh");

    for (size_t i = 1; argv && argv[0] && argv[i]; i++) {
        const char *word = argv[i];

        if (*word != '-')
            return word;
        if (!word[1] || (is_shell && word[1] != '-' && strchr(word, 's')))
            return "";
        if (word[1] != '-' && strchr(is_shell ? "c" : "cemrE", word[strlen(word) - 1]))
            return NULL;
        i += is_shell && word[strlen(word) - 1] == 'o' && argv[i + 1];
    }
    return "";
}
