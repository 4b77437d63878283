#include "support/sort.h"

#include <stdlib.h>

#include "support/cost.h"

typedef struct {
    GCompareDataFunc compare;
    void *context;
    unsigned until_asking;
} Sorting;

enum { COMPARISONS_PER_TURN = 4096 };

static int compare_as_equal(const void *a G_GNUC_UNUSED, const void *b G_GNUC_UNUSED, void *context G_GNUC_UNUSED)
{
    return 0;
}

/* qsort_r cannot be stopped, but it ends soon once all items are equal. */
G_GNUC_NO_INLINE static int ask_and_compare(const void *a, const void *b, Sorting *sorting)
{
    sorting->until_asking = COMPARISONS_PER_TURN;
    if (!cost_go_on(NULL))
        sorting->compare = compare_as_equal;
    return sorting->compare(a, b, sorting->context);
}

static int compare_in_turns(const void *a, const void *b, void *argument)
{
    Sorting *sorting = argument;
    return --sorting->until_asking ? sorting->compare(a, b, sorting->context) : ask_and_compare(a, b, sorting);
}

bool sort_long(void *items, size_t count, size_t size, GCompareDataFunc compare, void *context, GError **error)
{
    g_auto(Claim) merging = {0};
    if (!claim_memory(&merging, (double)(count * size), error))
        return false;
    if (count > 1)
        qsort_r(items, count, size, compare_in_turns, &(Sorting){compare, context, COMPARISONS_PER_TURN});
    return cost_go_on(error);
}
