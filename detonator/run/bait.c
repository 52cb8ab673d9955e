#include "detonator/run/bait.h"

#include <openssl/pem.h>
#include <openssl/rsa.h>
#include <string.h>
#include <sys/random.h>

#include "common/embed.h"
#include "common/limits.h"
#include "common/text.h"
#include "common/windows.h"
#include "introspection/frames.h"

/* A slot is as long as what fills it, so that a database stays sound. */
#define MARKER_SLOT "{{marker-with-thirty-two-bytes}}"
#define FILLER_SLOT "{{sixteen-more}}"
#define MARKER_BYTES (sizeof MARKER_SLOT - 1)
#define CAPITALS "ABCDEFGHJKLMNPQRSTUVWXYZ234567"
#define PRIVATE_LINE 10 /* of a key in PEM, which is within its private exponent */
#define PROFILE "/q3xk8v2m.default-release/logins.json"

extern const struct embedded aws_ini, chrome_logins, electrum_json, firefox_json, git_txt, kubernetes_yml;

static const struct bait {
    const char *kind, *path, *windows_path; /* below a home folder; the last is NULL if it is the same */
    const char *host;                       /* where its honest client sends it, or NULL */
    const struct embedded *form;            /* NULL for a new key */
} baits[] = {
    {"cloud", ".aws/credentials", NULL, NULL, &aws_ini},
    {"ssh", ".ssh/id_rsa", NULL, NULL, NULL},
    {"git", ".git-credentials", NULL, "git.corp.test", &git_txt},
    {"kubernetes", ".kube/config", NULL, "k8s.corp.test", &kubernetes_yml},
    {"browser", ".mozilla/firefox" PROFILE, "AppData/Roaming/Mozilla/Firefox/Profiles" PROFILE, NULL,
     &firefox_json},
    {"browser", ".config/google-chrome/Default/Login Data",
     "AppData/Local/Google/Chrome/User Data/Default/Login Data", NULL, &chrome_logins},
    {"wallet", ".electrum/wallets/default_wallet", "AppData/Roaming/Electrum/wallets/default_wallet", NULL,
     &electrum_json},
};

struct digest bait_version(void)
{
    struct buffer all = {0};

    for (const struct bait *bait = baits; bait < baits + COUNT_OF(baits); bait++) {
        buffer_printf(&all, "%s %s ", bait->path, bait->windows_path ?: "");
        if (bait->form)
            buffer_add(&all, bait->form->data, bait->form->size);
    }

    struct digest digest = digest_with("SHA256", all.data, all.length);

    buffer_free(&all);
    return digest;
}

/* Returns what it put in the slot, if the content has one. */
static const uint8_t *fill(struct buffer *content, const char *slot, const char *alphabet)
{
    size_t length = strlen(slot);
    uint8_t *place = memmem(content->data, content->length, slot, length);

    if (place && getrandom(place, length, 0) != (ssize_t)length)
        abort();
    for (size_t i = 0; place && i < length; i++)
        place[i] = (uint8_t)alphabet[place[i] % strlen(alphabet)];
    return place;
}

/* These two return the marker, which is within the content. */
static const uint8_t *make_from_form(struct buffer *content, const struct embedded *form)
{
    buffer_add(content, form->data, form->size);
    fill(content, FILLER_SLOT, CAPITALS);
    return fill(content, MARKER_SLOT, CAPITALS "89abcdefghijkmnopqrstuvwxyz");
}

static const uint8_t *make_key(struct buffer *content)
{
    EVP_PKEY *key = EVP_RSA_gen(2048);
    BIO *memory = BIO_new(BIO_s_mem());
    char *text;

    if (!key || !memory || !PEM_write_bio_PrivateKey_traditional(memory, key, NULL, NULL, 0, NULL, NULL))
        abort();

    size_t length = (size_t)BIO_get_mem_data(memory, &text);

    buffer_add(content, text, length);
    BIO_free(memory);
    EVP_PKEY_free(key);

    struct cursor rest = buffer_cursor(content);

    for (int line = 0; line < PRIVATE_LINE; line++)
        cursor_take_line(&rest);
    return rest.data;
}

static void plant_in(struct buffer *frames, const char *home, bool for_windows, json_object *planted)
{
    for (const struct bait *bait = baits; bait < baits + COUNT_OF(baits); bait++) {
        char *path = xasprintf("%.*s/%s", LIMIT_LABEL_BYTES, home,
                               for_windows && bait->windows_path ? bait->windows_path : bait->path);
        struct buffer content = {0};
        const uint8_t *marker = bait->form ? make_from_form(&content, bait->form) : make_key(&content);
        json_object *row = json_append_object(planted);

        frame_add(frames, WIRE_FILE, &(struct wire_file){0600, USE_BAIT}, sizeof(struct wire_file), path,
                  strlen(path));
        frame_add(frames, WIRE_DATA, content.data, content.length, NULL, 0);
        json_set_text(row, "kind", bait->kind);
        json_set_bytes(row, "path", path);
        json_set(row, "marker", json_bytes(marker, MARKER_BYTES));
        json_set_text(row, "host", bait->host);
        buffer_free(&content);
        free(path);
    }
}

json_object *bait_plant(struct buffer *frames, json_object *image)
{
    json_object *planted = json_object_new_array();

    FOR_EACH_WORD (user, "root", "user")
        if (text_fits(json_text(json_member(image, "users"), user), "/*") &&
            !json_text_is(json_member(image, "users"), user, "/"))
            plant_in(frames, json_text(json_member(image, "users"), user), false, planted);
    if (json_has_text(json_member(image, "runs"), "windows"))
        plant_in(frames, WINDOWS_DRIVE "/users/" WINDOWS_USER, true, planted);
    return planted;
}
