#include "support/descriptors.h"

#include <sys/resource.h>

enum {
    LASTING = 20, /* the standard streams, the writer, locks, notes and the HTTP threads */
    FEWEST_READERS = 6,
    MOST_READERS = 256,
    FEWEST_SPARE = 12,
    MOST_SPARE = 512,
    FEWEST_CONNECTIONS = 10,
    MOST_CONNECTIONS = 4096,
    FEWEST = LASTING + 2 * FEWEST_READERS + FEWEST_SPARE + 2 * FEWEST_CONNECTIONS,
    MOST = LASTING + 2 * MOST_READERS + MOST_SPARE + 2 * MOST_CONNECTIONS,
};

static unsigned raise_limit(void)
{
    struct rlimit files;
    getrlimit(RLIMIT_NOFILE, &files);
    if (files.rlim_cur < MIN(files.rlim_max, MOST)) {
        files.rlim_cur = MIN(files.rlim_max, MOST);
        setrlimit(RLIMIT_NOFILE, &files);
    }
    return (unsigned)MIN(files.rlim_cur, MOST);
}

DescriptorBudget descriptor_budget(void)
{
    unsigned limit = raise_limit(), shared = MAX(limit, FEWEST) - LASTING;
    unsigned readers = CLAMP(shared / 16, FEWEST_READERS, MOST_READERS),
             spare = CLAMP(shared / 8, FEWEST_SPARE, MOST_SPARE);
    return (DescriptorBudget){readers, (shared - 2 * readers - spare) / 2, spare};
}

bool descriptors_suffice(GError **error)
{
    unsigned limit = raise_limit();
    return limit >= FEWEST ||
           invalid(error, "the limit on open files is %u, and serving needs %d; raise it with \"ulimit -n\"", limit,
                   FEWEST);
}
