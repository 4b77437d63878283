#include "support/sort.h"

#include <stdlib.h>

#include "support/cost.h"

typedef struct {
    GCompareDataFunc compare;
    void *context;
    size_t comparisons;
    bool is_abandoned;
} Sorting;

/* qsort_r cannot be stopped, but it ends soon once all items are equal. */
static int compare_in_turns(const void *a, const void *b, void *argument)
{
    Sorting *sorting = argument;
    sorting->is_abandoned = sorting->is_abandoned || !cost_go_on_at(++sorting->comparisons, NULL);
    return sorting->is_abandoned ? 0 : sorting->compare(a, b, sorting->context);
}

bool sort_long(void *items, size_t count, size_t size, GCompareDataFunc compare, void *context, GError **error)
{
    g_auto(Claim) merging = {0};
    if (!claim_memory(&merging, (double)(count * size), error))
        return false;
    if (count > 1)
        qsort_r(items, count, size, compare_in_turns, &(Sorting){compare, context});
    return cost_go_on(error);
}
