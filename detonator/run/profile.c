#include "detonator/run/profile.h"

#include <string.h>
#include <sys/param.h>

#include "common/clock.h"
#include "common/limits.h"
#include "common/stored/digest.h"
#include "common/text.h"

#define DAY 86400
#define PICK(dice, list) (list)[roll(dice, COUNT_OF(list))]

/* In each text but a processor's name, "#" stands for a digit, "%" for a hexadecimal one, and "@" for a
 * capital or a digit. */
struct model {
    const char *texts[MACHINE_TEXTS];
};

#define CLOUD_DISKS "%%%%%%%%-%%%%-4%%%-a", "%%%%%%%%-%%%%-4%%%-9"
#define CLOUD_SERIAL "%%%%%%%%-%%%%-4%%%-8%%%-%%%%%%%%%%%%"
#define DESK_DISKS "S4EWNX0R######@", "WD-WX@#A@#@@@@@"

static const struct model servers[] = {
    {{"American Megatrends Inc.", "2.3", "06/14/2022", "OpenStack Foundation", "OpenStack Nova", "26.2.0",
      CLOUD_SERIAL, CLOUD_DISKS, "AMD EPYC 7282 16-Core Processor",
      "Intel(R) Xeon(R) Gold 6140 CPU @ 2.30GHz", "fa:16:3e:%%:%%:%%"}},
    {{"American Megatrends Inc.", "2.7", "03/09/2023", "OpenStack Foundation", "OpenStack Nova", "27.4.0",
      CLOUD_SERIAL, CLOUD_DISKS, "AMD EPYC 7443P 24-Core Processor",
      "Intel(R) Xeon(R) Gold 6248R CPU @ 3.00GHz", "fa:16:3e:%%:%%:%%"}},
    {{"American Megatrends Inc.", "3.1", "11/21/2023", "OpenStack Foundation", "OpenStack Nova", "29.2.1",
      CLOUD_SERIAL, CLOUD_DISKS, "AMD EPYC 7543 32-Core Processor",
      "Intel(R) Xeon(R) Gold 6338 CPU @ 2.00GHz", "fa:16:3e:%%:%%:%%"}}};

/* These makers build each model with either vendor's processors. */
static const struct model workstations[] = {
    {{"LENOVO", "M3CKT4#A", "08/17/2023", "LENOVO", "11JN00@@GE", "ThinkCentre", "PC2@@@@@", DESK_DISKS,
      "AMD Ryzen 3 PRO 5350GE with Radeon Graphics", "Intel(R) Core(TM) i3-10100T CPU @ 3.00GHz",
      "6c:4b:90:%%:%%:%%"}},
    {{"HP", "S09 Ver. 02.1#.00", "04/12/2023", "HP", "HP ProDesk G6 Small Form Factor PC", "SBKPF",
      "CZC1###@@@", DESK_DISKS, "AMD Ryzen 3 PRO 4350G with Radeon Graphics",
      "Intel(R) Core(TM) i3-10300 CPU @ 3.70GHz", "3c:52:82:%%:%%:%%"}},
    {{"Dell Inc.", "1.2#.0", "10/05/2022", "Dell Inc.", "OptiPlex 5055", "Not Specified", "@@@@@@3",
      DESK_DISKS, "AMD Ryzen 3 PRO 2200G with Radeon Vega Graphics",
      "Intel(R) Core(TM) i5-7500 CPU @ 3.40GHz", "d8:9e:f3:%%:%%:%%"}}};

static const char *const server_names[] = {"app-0#", "web-1#", "api-0#", "srv-###", "prod-web#", "node-#0#"};
static const char *const workstation_names[] = {"ws-####", "pc-fin-##", "desk-###", "eng-ws-##"};

/* All are English, since the analysis reads the messages of the guest's programs. */
static const char *const places[][2] = {
    {"America/New_York", "en_US.UTF-8"},    {"America/Chicago", "en_US.UTF-8"},
    {"America/Los_Angeles", "en_US.UTF-8"}, {"America/Toronto", "en_CA.UTF-8"},
    {"Europe/London", "en_GB.UTF-8"},       {"Europe/Dublin", "en_IE.UTF-8"},
    {"Australia/Sydney", "en_AU.UTF-8"}};

/* SplitMix64. A seed in a report must go on giving the same machine, so this is not the C library's. */
static unsigned roll(uint64_t *dice, size_t sides)
{
    uint64_t bits = *dice += 0x9e3779b97f4a7c15;

    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return (unsigned)((bits ^ bits >> 31) % sides);
}

static void fill(char *text, size_t size, const char *pattern, uint64_t *dice)
{
    snprintf(text, size, "%s", pattern);
    for (; *text && !strstr(pattern, "GHz"); text++) {
        const char *choices = *text == '#'   ? "0123456789"
                              : *text == '%' ? "0123456789abcdef"
                              : *text == '@' ? "0123456789BCDFGHJKLMNPQRSTVWXZ"
                                             : NULL;

        if (choices)
            *text = choices[roll(dice, strlen(choices))];
    }
}

struct profile profile_make(struct machine_choice choice)
{
    bool is_server = text_is(choice.profile, "server");
    struct profile profile = {.choice = choice};
    struct wire_machine *inside = &profile.inside;

    if (!choice.seed)
        profile.choice.seed = (uint32_t)(strtoull(digest_random().hex + 50, NULL, 16) % LIMIT_SEED + 1);

    uint64_t dice = profile.choice.seed;
    const struct model *model = is_server ? &PICK(&dice, servers) : &PICK(&dice, workstations);
    const char *const *place = PICK(&dice, places);

    for (size_t i = 0; i < MACHINE_TEXTS; i++)
        fill(profile.shape.texts[i], MACHINE_TEXT_BYTES, model->texts[i], &dice);
    profile.shape.cpus = choice.cpus;
    /* The kernel keeps some for itself, and does not count that. */
    profile.shape.memory_mib =
        choice.memory_mib + (choice.memory_mib < 1024 ? 0 : choice.memory_mib / 64 * 2 + 96);
    *inside = (struct wire_machine){
        .magic = WIRE_MACHINE_MAGIC, .seed = profile.choice.seed, .date = clock_read(CLOCK_REALTIME)};
    inside->age = is_server ? 9 * DAY + roll(&dice, (size_t)20 * DAY) : DAY + roll(&dice, (size_t)5 * DAY);
    inside->cpus = choice.cpus;
    inside->disk_gib = (is_server ? 120U : 238U) << roll(&dice, 3);
    fill(inside->name, sizeof inside->name,
         is_server ? PICK(&dice, server_names) : PICK(&dice, workstation_names), &dice);
    snprintf(inside->zone, sizeof inside->zone, "%s", is_server ? "" : place[0]);
    snprintf(inside->locale, sizeof inside->locale, "%s", is_server ? "" : place[1]);
    return profile;
}

json_object *profile_describe(const struct machine_choice *choice)
{
    json_object *description = json_object_new_object();

    json_set_text(description, "profile", choice->profile);
    json_set_int(description, "cpus", choice->cpus);
    json_set_int(description, "memory_mib", choice->memory_mib);
    json_set_int(description, "seed", choice->seed);
    return description;
}

static unsigned within(json_object *description, const char *key, int64_t most, unsigned otherwise)
{
    return json_int(description, key) > 0 && json_int(description, key) <= most
               ? (unsigned)json_int(description, key)
               : otherwise;
}

struct profile profile_read(json_object *description)
{
    struct machine_choice choice = USUAL_MACHINE;

    FOR_EACH_WORD (name, PROFILE_NAMES)
        if (json_text_is(description, "profile", name))
            choice.profile = name;
    choice.cpus = within(description, "cpus", MACHINE_MAX_CPUS, choice.cpus);
    choice.memory_mib = within(description, "memory_mib", LIMIT_MOST_MEMORY_BYTES / MIB, choice.memory_mib);
    choice.seed = within(description, "seed", LIMIT_SEED, 1);
    return profile_make(choice);
}

size_t profile_cap(const struct run_request *request, json_object *image)
{
    size_t needed = within(image, "memory_mib", MACHINE_LOW_MIB, 0) * MIB / 2 * 3;

    return request && request->memory_cap ? (size_t)request->memory_cap : MAX(needed, LIMIT_TOUCHED_BYTES);
}
