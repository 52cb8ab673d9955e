#include "capture/internet/internet.h"

#include "capture/internet/session.h"
#include "capture/internet/tls.h"

bool internet_prepare(struct internet *internet, struct cursor keys, json_object *rules, struct cursor bodies,
                      struct error *error)
{
    internet->rules = rules;
    internet->bodies = bodies;
    internet->names = json_object_new_object();
    return authority_load(keys, &internet->authority, error) && tls_prepare(internet, error);
}

void internet_end_sessions(struct internet *internet)
{
    while (internet->session_count)
        session_end(internet->sessions[0]);
}

void internet_free(struct internet *internet)
{
    internet_end_sessions(internet);
    SSL_CTX_free(internet->tls);
    authority_free(&internet->authority);
    journal_free(&internet->journal);
    json_object_put(internet->names);
    json_object_put(internet->rules);
}
