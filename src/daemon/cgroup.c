#include "daemon/cgroup.h"

#include <glib.h>
#include <math.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

static char *read_text(const char *folder, const char *name)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    char *text = NULL;
    return g_file_get_contents(path, &text, NULL, NULL) ? text : g_strdup("");
}

/* No limit is written as "max" or -1. */
static double limit_in(const char *text)
{
    double limit = text ? strtod(text, NULL) : 0;
    return limit > 0 ? limit : INFINITY;
}

static double read_limit(const char *folder, const char *name)
{
    g_autofree char *text = read_text(folder, name);
    return limit_in(text);
}

static double cores_of(const char *group)
{
    /* Version 2 has the quota and its period in one file. */
    g_autofree char *both = read_text(group, "cpu.max");
    double quota = *both ? limit_in(both) : read_limit(group, "cpu.cfs_quota_us"),
           period = *both ? limit_in(strchr(both, ' ')) : read_limit(group, "cpu.cfs_period_us");
    return isfinite(period) ? quota / period : INFINITY;
}

static double memory_of(const char *group)
{
    /* This line of version 1 also tells of the groups above a container's, which it cannot see. */
    g_autofree char *statistics = read_text(group, "memory.stat");
    const char *inherited = strstr(statistics, "hierarchical_memory_limit ");
    double in_version_1 =
        fmin(read_limit(group, "memory.limit_in_bytes"), limit_in(inherited ? strchr(inherited, ' ') : NULL));
    return fmin(in_version_1, fmin(read_limit(group, "memory.max"), read_limit(group, "memory.high")));
}

static char **lines_about_self(const char *name)
{
    g_autofree char *text = read_text("/proc/self", name);
    return g_strsplit(text, "\n", -1);
}

static bool lists(const char *names, const char *name)
{
    g_auto(GStrv) each = g_strsplit(names, ",", -1);
    return g_strv_contains((const char *const *)each, name);
}

/* The lines are "ID:CONTROLLERS:PATH". Version 2's has no controllers, and is asked for with NULL. */
static char *own_group(const char *controller)
{
    g_auto(GStrv) lines = lines_about_self("cgroup");
    for (size_t i = 0; lines[i]; i++) {
        g_auto(GStrv) fields = g_strsplit(lines[i], ":", 3);
        if (g_strv_length(fields) == 3 && (controller ? lists(fields[1], controller) : !*fields[1]))
            return g_strdup(fields[2]);
    }
    return NULL;
}

typedef double LimitReader(const char *group);

/* The mount shows the hierarchy from its root down, which in a container is the container's group. */
static double least_under(const char *mount, const char *root, const char *group, LimitReader *limit_of)
{
    size_t hidden = strcmp(root, "/") == 0 ? 0 : strlen(root);
    if (!group || strncmp(group, root, hidden) != 0 || (group[hidden] && group[hidden] != '/'))
        return INFINITY;
    g_autofree char *folder = g_strconcat(mount, group + hidden, NULL);
    double least = limit_of(folder);
    for (char *slash; (slash = strrchr(folder + strlen(mount), '/'));) {
        *slash = '\0';
        least = fmin(least, limit_of(folder));
    }
    return least;
}

/* The lines are "ID PARENT DEVICE ROOT MOUNT OPTIONS… - TYPE SOURCE OPTIONS", with spaces in octal. */
static double least_limit(const char *controller, LimitReader *limit_of)
{
    g_auto(GStrv) mounts = lines_about_self("mountinfo");
    double least = INFINITY;
    for (size_t i = 0; mounts[i]; i++) {
        const char *rest = strstr(mounts[i], " - cgroup");
        if (!rest)
            continue;
        g_auto(GStrv) fields = g_strsplit(mounts[i], " ", -1);
        bool is_version_2 = g_str_has_prefix(rest, " - cgroup2 ");
        if (g_strv_length(fields) < 5 || (!is_version_2 && !lists(strrchr(rest, ' ') + 1, controller)))
            continue;
        g_autofree char *root = g_strcompress(fields[3]), *mount = g_strcompress(fields[4]),
                        *group = own_group(is_version_2 ? NULL : controller);
        least = fmin(least, least_under(mount, root, group, limit_of));
    }
    return least;
}

double cgroup_cores(void) { return least_limit("cpu", cores_of); }

double cgroup_memory(void) { return least_limit("memory", memory_of); }
