#include "detonator/service/service.h"

#include "common/text.h"
#include "detonator/service/queue/database/driver.h"
#include "detonator/service/storage/s3.h"
#include "detonator/settings/values.h"

/* The queue's URL may hold a password, so no error repeats it. */
bool site_configure(struct site *site, const char *home, const struct options *options, struct error *error)
{
    *site = site_local(home);
    site->queue_url = options_get(options, OPTION_QUEUE);
    site->store_url = options_get(options, OPTION_STORE);
    site->endpoint = options_get(options, OPTION_S3_ENDPOINT);
    site->shares = &options->values[OPTION_SHARE];
    if (site->queue_url)
        site->database = &postgres_driver;
    if (site->store_url)
        site->open_storage = s3_open;

    if (site->queue_url && !postgres_takes(site->queue_url))
        return error_refuse(error, "%s must be a URL, as in postgresql://USER@HOST/DATABASE",
                            options->origins[OPTION_QUEUE].items[0]);
    if (site->store_url && !bucket_takes(site->store_url))
        return values_refuse(options, OPTION_STORE, "s3://BUCKET or s3://BUCKET/PREFIX", error);
    if (site->endpoint && !text_fits_any(site->endpoint, "http://* https://*"))
        return values_refuse(options, OPTION_S3_ENDPOINT, "an http or https URL", error);
    if (site->endpoint && !site->store_url)
        return values_refuse(options, OPTION_S3_ENDPOINT, "left out when there is no store", error);
    return values_take_seconds(options, OPTION_LEASE, &site->lease, error) &&
           (site->lease >= 3 * SECOND || values_refuse(options, OPTION_LEASE, "3 seconds or more", error));
}
