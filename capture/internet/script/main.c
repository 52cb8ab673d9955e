#include <string.h>

#include "capture/internet/script/responses.h"
#include "capture/internet/script/role.h"
#include "common/jail/jail.h"
#include "common/stored/digest.h"

int main(void)
{
    json_object *answer = json_object_new_object();
    struct responses responses = {0};
    struct cursor packed;
    struct error error;

    /* OpenSSL reads its configuration on first use. */
    digest_of_text("");
    if (!jail_close(ROLE_RESPONSES, &error) || !map_file(ROLE_FIRST_FD, &packed, &error))
        return jail_fail(&error);
    if (responses_unpack(packed, &responses, &error))
        json_set(answer, "rules", responses.rules);
    else
        json_set_bytes(answer, "refusal", error.message);
    jail_tell_stream(RESPONSES_ANSWER, json_compact(answer), strlen(json_compact(answer)) + 1);
    jail_tell_stream(RESPONSES_ANSWER, responses.bodies.data, responses.bodies.length);
    jail_tell(MESSAGE_DONE, NULL, 0);
    return EXIT_SUCCESS;
}
