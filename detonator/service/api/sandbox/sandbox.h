/* The routes of Cuckoo 2 and of CAPE, which differ mostly in how they wrap a reply. */
#pragma once

#include "detonator/service/api/api.h"

handler cuckoo_create, cuckoo_view, cuckoo_list, cuckoo_delete, cuckoo_status, cuckoo_file;
handler cape_status, cape_search, cape_list, cape_delete, cape_machines, cape_machine;
handler cuckoo_report, cuckoo_capture, cape_report_zip, cape_indicators, cape_dropped, cape_dumps,
    cape_payloads, cape_memory, cape_screenshots, cape_screenshot, cape_configs;
/* Leads a browser from where the two show a task to our page of it. */
handler sandbox_lead_to_task;

/* Takes over the value, and fails for NULL. Cuckoo has it under `key`, or bare. */
bool sandbox_reply(struct exchange *exchange, const char *key, json_object *value);
/* Adds our own fields for those of their forms. */
bool cuckoo_translate(json_object *given, json_object *fields, struct error *error);
