#include "introspection/agent/machine/view.h"

#include <fcntl.h>
#include <glob.h>
#include <string.h>
#include <sys/inotify.h>
#include <sys/mount.h>
#include <sys/stat.h>

#include "common/clock.h"
#include "common/io.h"
#include "common/limits.h"
#include "common/text.h"

#define VIEW "/view"
#define CPUS "/sys/devices/system/cpu"
#define NODE "/sys/devices/system/node/node0"
#define TICK (10 * MILLISECOND)
#define IDLE_COLUMN 3
#define SECTOR_BYTES 512

static char *read_text(const char *path)
{
    struct buffer text = {0};

    read_file(AT_FDCWD, path, MIB, &text, &(struct error){0});
    return buffer_release(&text);
}

/* Takes over the text. */
static void write_text(const char *path, char *text)
{
    char *whole = xasprintf(VIEW "%s", path);

    for (char *slash = strchr(whole + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(whole, 0755);
        *slash = '/';
    }

    int fd = open(whole, O_WRONLY | O_CREAT | O_CLOEXEC, 0444);

    write_all(fd, text, strlen(text));
    close_fd(&fd);
    free(whole);
    free(text);
}

static void cover(const char *path)
{
    char *source = xasprintf(VIEW "%s", path);

    if (mount(source, path, NULL, MS_BIND, NULL) == 0)
        mount(NULL, path, NULL, MS_REMOUNT | MS_BIND | MS_RDONLY, NULL);
    free(source);
}

static char *write_mask(uint64_t mask, unsigned cpus)
{
    int digits = (int)(cpus + 3) / 4;

    return cpus > 32 ? xasprintf("%0*lx,%08lx\n", digits - 8, mask >> 32, mask & UINT32_MAX)
                     : xasprintf("%0*lx\n", digits, mask);
}

/* What one of the first processor's files, or one about them all, would say. */
static char *rewrite(const char *path, unsigned cpu, unsigned cpus)
{
    const char *name = basename(path);

    if (text_fits_any(name,
                      "online possible present cpulist core_siblings_list package_cpus_list die_cpus_list"))
        return xasprintf("0-%u\n", cpus - 1);
    if (text_fits_any(name, "cpumap core_siblings package_cpus die_cpus"))
        return write_mask(UINT64_MAX >> (64 - cpus), cpus);
    if (text_fits_any(name, "core_id *_list id"))
        return xasprintf("%u\n", cpu);
    if (text_fits_any(name, "thread_siblings *_cpus *_map"))
        return write_mask(UINT64_C(1) << cpu, cpus);
    return text_is(name, "offline") ? xstrdup("\n") : read_text(path);
}

static void cover_topology(unsigned cpus)
{
    glob_t found = {0};

    glob(CPUS "/{*,vulnerabilities/*,smt/*,cpu0/topology/*,cpu0/cache/index?/*}", GLOB_BRACE | GLOB_MARK,
         NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        const char *path = found.gl_pathv[i];
        bool is_of_one = text_starts_with(path, CPUS "/cpu0/");

        for (unsigned cpu = 0; !text_ends_with(path, "/") && cpu < (is_of_one ? cpus : 1); cpu++) {
            char *place =
                is_of_one ? xasprintf(CPUS "/cpu%u%s", cpu, path + strlen(CPUS "/cpu0")) : xstrdup(path);

            write_text(place, rewrite(path, cpu, cpus));
            free(place);
        }
    }
    globfree(&found);
    cover(CPUS);
    FOR_EACH_WORD (path, NODE "/cpulist", NODE "/cpumap") {
        write_text(path, rewrite(path, 0, cpus));
        cover(path);
    }
}

static void cover_descriptions(unsigned cpus)
{
    char *real = read_text("/proc/cpuinfo");
    struct strings lines = {0};
    struct buffer text = {0};

    strings_split(&lines, real, "\n");
    for (unsigned cpu = 0; cpu < cpus; cpu++) {
        for (size_t i = 0; i < lines.count; i++) {
            const char *line = lines.items[i];
            bool is_count = text_fits_any(line, "siblings* cpu*cores*");

            if (is_count || text_fits_any(line, "processor* core*id* apicid* initial*apicid*"))
                buffer_printf(&text, "%.*s: %u\n", (int)strcspn(line, ":"), line, is_count ? cpus : cpu);
            else
                buffer_printf(&text, "%s\n", line);
        }
        buffer_add_text(&text, "\n");
    }
    write_text("/proc/cpuinfo", buffer_release(&text));
    cover("/proc/cpuinfo");
    strings_free(&lines);
    free(real);
}

struct view view_cover(const struct wire_machine *machine)
{
    struct view view = {machine->cpus, -1, -1};

    mkdir(VIEW, 0755);
    /* df leaves out a file system that has no size. */
    mount("none", VIEW, "ramfs", MS_NOSUID | MS_NODEV | MS_NOEXEC, NULL);
    write_text("/sys/block/vda/size", xasprintf("%lu\n", machine->disk_gib * (GIB / SECTOR_BYTES)));
    cover("/sys/block/vda/size");
    if (view.cpus > 1) {
        cover_descriptions(view.cpus);
        cover_topology(view.cpus);
        write_text("/proc/stat", read_text("/proc/stat"));
        cover("/proc/stat");
        view.statistics = open(VIEW "/proc/stat", O_WRONLY | O_CLOEXEC);
        view.readers = inotify_init1(IN_CLOEXEC | IN_NONBLOCK);
        inotify_add_watch(view.readers, VIEW "/proc/stat", IN_OPEN | IN_ACCESS);
    }
    return view;
}

/* The other processors have been idle since the boot. */
static void write_statistics(struct buffer *text, char *real, unsigned cpus)
{
    long idle = clock_read(CLOCK_BOOTTIME) / TICK;
    char *rest = real + strlen("cpu"), *others = strstr(real, "\nintr");

    buffer_add_text(text, "cpu ");
    for (int column = 0; column <= IDLE_COLUMN; column++)
        buffer_printf(text, " %ld",
                      strtol(rest, &rest, 10) + (column == IDLE_COLUMN ? idle * (cpus - 1) : 0));
    buffer_add(text, rest, (size_t)(others - rest));
    for (unsigned cpu = 1; cpu < cpus; cpu++)
        buffer_printf(text, "\ncpu%u 0 0 0 %ld 0 0 0 0 0 0", cpu, idle);
    buffer_add_text(text, others);
}

void view_refresh(const struct view *view, int real)
{
    char block[8192];
    struct buffer text = {0};

    (void)!read(view->readers, block, sizeof block);

    ssize_t count = pread(real, block, sizeof block - 1, 0);

    block[count > 0 ? count : 0] = '\0';
    if (!strstr(block, "\nintr"))
        return;
    write_statistics(&text, block, view->cpus);
    if (pwrite(view->statistics, text.data, text.length, 0) > 0)
        (void)!ftruncate(view->statistics, (off_t)text.length);
    buffer_free(&text);
}
