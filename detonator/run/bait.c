#include "detonator/run/bait.h"

#include <openssl/pem.h>
#include <openssl/rsa.h>
#include <string.h>
#include <sys/random.h>

#include "common/embed.h"
#include "common/limits.h"
#include "common/platform.h"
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

extern const struct embedded aws_ini, chrome_logins, electrum_json, firefox_json, git_txt, kubernetes_yml,
    npm_ini, pypi_ini, gems_yml, github_yml, project_txt;

static const struct bait {
    const char *kind, *path, *windows_path; /* below a home folder; the last is NULL if it is the same */
    const char *host;                       /* where its honest client sends it, or NULL */
    const struct embedded *form;            /* NULL for a new key */
    bool is_developers;
} baits[] = {
    {"cloud", ".aws/credentials", NULL, NULL, &aws_ini, false},
    {"ssh", ".ssh/id_rsa", NULL, NULL, NULL, false},
    {"git", ".git-credentials", NULL, "git.corp.test", &git_txt, false},
    {"kubernetes", ".kube/config", NULL, "k8s.corp.test", &kubernetes_yml, false},
    {"browser", ".mozilla/firefox" PROFILE, "AppData/Roaming/Mozilla/Firefox/Profiles" PROFILE, NULL,
     &firefox_json, false},
    {"browser", ".config/google-chrome/Default/Login Data",
     "AppData/Local/Google/Chrome/User Data/Default/Login Data", NULL, &chrome_logins, false},
    {"wallet", ".electrum/wallets/default_wallet", "AppData/Roaming/Electrum/wallets/default_wallet", NULL,
     &electrum_json, false},
    {"registry", ".npmrc", NULL, "registry.npmjs.org", &npm_ini, true},
    {"registry", ".pypirc", NULL, "upload.pypi.org", &pypi_ini, true},
    {"registry", ".gem/credentials", NULL, "rubygems.org", &gems_yml, true},
    {"git", ".config/gh/hosts.yml", NULL, "api.github.com", &github_yml, true},
    {"project", "src/storefront/.env", NULL, "db.corp.test", &project_txt, true},
};

/* Those of a build. */
static const struct variable {
    const char *name, *value, *host;
} variables[] = {
    {"CI", "true", NULL},
    {"GITHUB_ACTIONS", "true", NULL},
    {"GITHUB_REPOSITORY", "shop/storefront", NULL},
    {"GITHUB_TOKEN", "ghs_" MARKER_SLOT "x7Pw", "api.github.com"},
    {"NPM_TOKEN", "npm_" MARKER_SLOT "r4Ld", "registry.npmjs.org"},
    {"AWS_ACCESS_KEY_ID", "AKIA" FILLER_SLOT, NULL},
    {"AWS_SECRET_ACCESS_KEY", MARKER_SLOT "Vq3nT8bK", NULL},
};

struct digest bait_version(void)
{
    struct buffer all = {0};

    for (const struct bait *bait = baits; bait < baits + COUNT_OF(baits); bait++) {
        buffer_printf(&all, "%s %s ", bait->path, bait->windows_path ?: "");
        if (bait->form)
            buffer_add(&all, bait->form->data, bait->form->size);
    }
    for (size_t i = 0; i < COUNT_OF(variables); i++)
        buffer_printf(&all, "%s=%s ", variables[i].name, variables[i].value);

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

/* These three return the marker, which is within the content. */
static const uint8_t *fill_slots(struct buffer *content)
{
    fill(content, FILLER_SLOT, CAPITALS);
    return fill(content, MARKER_SLOT, CAPITALS "89abcdefghijkmnopqrstuvwxyz");
}

static const uint8_t *make_from_form(struct buffer *content, const struct embedded *form)
{
    buffer_add(content, form->data, form->size);
    return fill_slots(content);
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

static void note(json_object *manifest, const char *kind, const char *path, struct cursor marker,
                 const char *host)
{
    json_object *row = json_append_object(json_member(manifest, "bait"));

    json_set_text(row, "kind", kind);
    json_set_bytes(row, "path", path);
    json_set(row, "marker", json_bytes(marker.data, marker.left));
    json_set_text(row, "host", host);
}

static void plant_in(struct buffer *frames, const char *home, enum platform platform, json_object *manifest)
{
    for (const struct bait *bait = baits; bait < baits + COUNT_OF(baits); bait++) {
        if (bait->is_developers && platform != PLATFORM_DEVELOPER)
            continue;

        char *path =
            xasprintf("%.*s/%s", LIMIT_LABEL_BYTES, home,
                      platform == PLATFORM_WINDOWS && bait->windows_path ? bait->windows_path : bait->path);
        struct buffer content = {0};
        const uint8_t *marker = bait->form ? make_from_form(&content, bait->form) : make_key(&content);

        frame_add(frames, WIRE_FILE, &(struct wire_file){0600, USE_BAIT}, sizeof(struct wire_file), path,
                  strlen(path));
        frame_add(frames, WIRE_DATA, content.data, content.length, NULL, 0);
        note(manifest, bait->kind, path, (struct cursor){marker, MARKER_BYTES}, bait->host);
        buffer_free(&content);
        free(path);
    }
}

static void plant_variables(json_object *manifest)
{
    json_object *texts = json_set_array(manifest, "variables");

    for (const struct variable *variable = variables; variable < variables + COUNT_OF(variables);
         variable++) {
        struct buffer text = {0};
        char *name = xasprintf("$%s", variable->name);

        buffer_printf(&text, "%s=%s", variable->name, variable->value);

        const uint8_t *marker = fill_slots(&text);

        if (marker)
            note(manifest, "variable", name, (struct cursor){marker, MARKER_BYTES}, variable->host);
        json_append_text(texts, buffer_text(&text));
        buffer_free(&text);
        free(name);
    }
}

void bait_plant(struct buffer *frames, json_object *image, json_object *manifest)
{
    bool is_developers = json_has_text(json_member(image, "runs"), platform_name(PLATFORM_DEVELOPER));

    json_set_array(manifest, "bait");
    FOR_EACH_WORD (user, "root", "user")
        if (text_fits(json_text(json_member(image, "users"), user), "/*") &&
            !json_text_is(json_member(image, "users"), user, "/"))
            plant_in(frames, json_text(json_member(image, "users"), user),
                     is_developers ? PLATFORM_DEVELOPER : PLATFORM_LINUX, manifest);
    if (json_has_text(json_member(image, "runs"), platform_name(PLATFORM_WINDOWS)))
        plant_in(frames, WINDOWS_DRIVE "/users/" WINDOWS_USER, PLATFORM_WINDOWS, manifest);
    if (is_developers)
        plant_variables(manifest);
}
