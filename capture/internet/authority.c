#include "capture/internet/authority.h"

#include <fcntl.h>
#include <openssl/pem.h>
#include <openssl/x509v3.h>
#include <string.h>

#include "common/stored/digest.h"

#define KEY_BITS 2048 /* RSA, since the oldest clients know nothing else */
#define LONGEST_COMMON_NAME 64

/* --clock may set the guest's date anywhere between these. */
#define VALID_FROM "19700101000000Z"
#define VALID_UNTIL "22200101000000Z"

static const char *const files[] = {"certificate.pem", "keys.pem", NULL};

static bool extend(X509 *certificate, X509 *issuer, int kind, const char *value)
{
    X509V3_CTX context = {0};

    X509V3_set_ctx(&context, issuer, certificate, NULL, NULL, 0);

    X509_EXTENSION *extension = X509V3_EXT_conf_nid(NULL, &context, kind, value);
    bool ok = extension && X509_add_ext(certificate, extension, -1);

    X509_EXTENSION_free(extension);
    return ok;
}

/* `issuer` may be the certificate itself. Clients refuse two certificates with one issuer and one serial. */
static bool describe(X509 *certificate, X509 *issuer, EVP_PKEY *key, const char *name, const char *unique)
{
    struct digest digest = digest_of_text(unique);

    digest.hex[15] = '\0';
    return X509_set_version(certificate, X509_VERSION_3) &&
           ASN1_INTEGER_set_uint64(X509_get_serialNumber(certificate), strtoull(digest.hex, NULL, 16) + 1) &&
           ASN1_TIME_set_string_X509(X509_getm_notBefore(certificate), VALID_FROM) &&
           ASN1_TIME_set_string_X509(X509_getm_notAfter(certificate), VALID_UNTIL) &&
           X509_NAME_add_entry_by_txt(X509_get_subject_name(certificate), "CN", MBSTRING_ASC,
                                      (const unsigned char *)name, (int)strnlen(name, LONGEST_COMMON_NAME),
                                      -1, 0) &&
           X509_set_issuer_name(certificate, X509_get_subject_name(issuer)) &&
           X509_set_pubkey(certificate, key) &&
           extend(certificate, issuer, NID_subject_key_identifier, "hash");
}

static bool make(struct authority *authority)
{
    X509 *root = authority->certificate = X509_new();

    authority->key = EVP_RSA_gen(KEY_BITS);
    authority->server_key = EVP_RSA_gen(KEY_BITS);
    return root && authority->key && authority->server_key &&
           describe(root, root, authority->key, "Trust Services Root R4", "") &&
           extend(root, root, NID_basic_constraints, "critical,CA:TRUE") &&
           extend(root, root, NID_key_usage, "critical,keyCertSign,cRLSign") &&
           X509_sign(root, authority->key, EVP_sha256());
}

static bool save(BIO *text, const char *folder, const char *name, struct error *error)
{
    char *bytes, *path = xasprintf("%s/%s", folder, name);
    long length = BIO_get_mem_data(text, &bytes);
    bool ok = write_file(AT_FDCWD, path, bytes, (size_t)length, error);

    free(path);
    return ok;
}

/* The folder is its owner's alone, which is what keeps the keys private. */
static bool build_files(void *context, const char *folder, json_object *manifest, const char *why,
                        struct error *error)
{
    struct authority authority = {0};
    BIO *text = BIO_new(BIO_s_mem());

    (void)context;
    (void)manifest;
    (void)why;
    error_set(error, "OpenSSL cannot make a certificate authority");

    bool ok = text && make(&authority) && PEM_write_bio_X509(text, authority.certificate) &&
              save(text, folder, files[AUTHORITY_CERTIFICATE], error) &&
              PEM_write_bio_PrivateKey(text, authority.key, NULL, NULL, 0, NULL, NULL) &&
              PEM_write_bio_PrivateKey(text, authority.server_key, NULL, NULL, 0, NULL, NULL) &&
              save(text, folder, files[AUTHORITY_KEYS], error);

    BIO_free(text);
    authority_free(&authority);
    return ok;
}

bool authority_obtain(const char *home, const struct progress *progress, struct stored *stored,
                      struct error *error)
{
    char *path = xasprintf("%s/authority", home);
    bool ok = store_obtain(&(struct store_item){path, "rsa", files},
                           &(struct store_builder){build_files, NULL, false, progress, NULL}, stored, error);

    free(path);
    return ok;
}

bool authority_load(struct cursor keys, struct authority *authority, struct error *error)
{
    BIO *text = BIO_new_mem_buf(keys.data, (int)keys.left);
    bool ok = text && (authority->certificate = PEM_read_bio_X509(text, NULL, NULL, NULL)) &&
              (authority->key = PEM_read_bio_PrivateKey(text, NULL, NULL, NULL)) &&
              (authority->server_key = PEM_read_bio_PrivateKey(text, NULL, NULL, NULL));

    BIO_free(text);
    return ok || error_set(error, "cannot read the certificate authority's keys");
}

void authority_free(struct authority *authority)
{
    X509_free(authority->certificate);
    EVP_PKEY_free(authority->key);
    EVP_PKEY_free(authority->server_key);
}

/* The name is the guest's, so it never passes through OpenSSL's configuration syntax. */
static bool add_names(X509 *certificate, const char *name, const char *address)
{
    GENERAL_NAMES *names = GENERAL_NAMES_new();
    ASN1_OCTET_STRING *literal = name ? a2i_IPADDRESS(name) : NULL;
    bool ok = names &&
              (!name ||
               sk_GENERAL_NAME_push(
                   names, a2i_GENERAL_NAME(NULL, NULL, NULL, literal ? GEN_IPADD : GEN_DNS, name, false))) &&
              sk_GENERAL_NAME_push(names, a2i_GENERAL_NAME(NULL, NULL, NULL, GEN_IPADD, address, false)) &&
              X509_add1_ext_i2d(certificate, NID_subject_alt_name, names, false, X509V3_ADD_DEFAULT);

    ASN1_OCTET_STRING_free(literal);
    GENERAL_NAMES_free(names);
    return ok;
}

X509 *authority_issue(const struct authority *authority, const char *name, const char *address)
{
    X509 *certificate = X509_new(), *root = authority->certificate;
    char *unique = xasprintf("%s %s", name ? name : "", address);
    bool ok = certificate &&
              describe(certificate, root, authority->server_key, name ? name : address, unique) &&
              extend(certificate, root, NID_authority_key_identifier, "keyid") &&
              extend(certificate, root, NID_basic_constraints, "critical,CA:FALSE") &&
              extend(certificate, root, NID_key_usage, "critical,digitalSignature,keyEncipherment") &&
              extend(certificate, root, NID_ext_key_usage, "serverAuth") &&
              add_names(certificate, name, address) && X509_sign(certificate, authority->key, EVP_sha256());

    free(unique);
    if (ok)
        return certificate;
    X509_free(certificate);
    return NULL;
}
