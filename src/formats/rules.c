#include "formats/rules.h"

#include <string.h>

#include "support/sort.h"

Rules rules_new(void) { return (Rules){g_array_new(false, false, sizeof(Rule))}; }

void rules_clear(Rules *rules)
{
    g_array_unref(rules->list);
    claim_clear(&rules->claim);
}

bool rules_add(Rules *rules, const uint32_t *index, double value, size_t line, GError **error)
{
    if (!claim_growth(&rules->claim, (rules->list->len + 1.0) * sizeof(Rule), error))
        return false;
    Rule rule = {.order = rules->list->len, .line = (uint32_t)line, .value = value};
    unsigned pattern = 0;
    memcpy(rule.index, index, sizeof rule.index);
    for (unsigned i = 0; i < RULE_INDICES; i++)
        pattern |= (unsigned)(index[i] == ANY) << i;
    rules->patterns |= 1U << pattern;
    g_array_append_val(rules->list, rule);
    return true;
}

static int compare_indices(const uint32_t *a, const uint32_t *b)
{
    for (size_t i = 0; i < RULE_INDICES; i++)
        if (a[i] != b[i])
            return a[i] < b[i] ? -1 : 1;
    return 0;
}

/* Of equal rules the latest comes first, which is where a search lands. */
static int compare_rules(const void *first, const void *second, void *unused G_GNUC_UNUSED)
{
    const Rule *a = first, *b = second;
    int order = compare_indices(a->index, b->index);
    return order ? order : (a->order < b->order) - (a->order > b->order);
}

bool rules_close(Rules *rules, GError **error)
{
    return sort_long(rules->list->data, rules->list->len, sizeof(Rule), compare_rules, NULL, error);
}

/* The place of the first rule that is not before these indices. */
static guint search(const Rules *rules, const uint32_t *index)
{
    guint low = 0, high = rules->list->len;
    while (low < high) {
        guint middle = low + (high - low) / 2;
        if (compare_indices(g_array_index(rules->list, Rule, middle).index, index) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

const Rule *rules_find(const Rules *rules, const uint32_t *index)
{
    const Rule *last = NULL;
    for (unsigned pattern = 0; pattern < 1U << RULE_INDICES; pattern++) {
        if (!(rules->patterns >> pattern & 1))
            continue;
        uint32_t wanted[RULE_INDICES];
        for (unsigned i = 0; i < RULE_INDICES; i++)
            wanted[i] = pattern >> i & 1 ? ANY : index[i];
        guint place = search(rules, wanted);
        const Rule *rule = place < rules->list->len ? &g_array_index(rules->list, Rule, place) : NULL;
        if (rule && compare_indices(rule->index, wanted) == 0 && (!last || rule->order > last->order))
            last = rule;
    }
    return last;
}

double rules_value(const Rules *rules, const uint32_t *index)
{
    const Rule *rule = rules_find(rules, index);
    return rule ? rule->value : 0;
}

bool rules_distinguish(const Rules *rules, unsigned place)
{
    for (unsigned pattern = 0; pattern < 1U << RULE_INDICES; pattern++)
        if (rules->patterns >> pattern & 1 && !(pattern >> place & 1))
            return true;
    return false;
}

static int compare_columns(const void *a, const void *b)
{
    return (*(const uint32_t *)a > *(const uint32_t *)b) - (*(const uint32_t *)a < *(const uint32_t *)b);
}

bool rules_fill_row(const Rules *rules, uint32_t first, uint32_t second)
{
    return rules_value(rules, (uint32_t[]){first, second, ANY, ANY}) != 0;
}

void rules_row(const Rules *rules, uint32_t first, uint32_t second, uint32_t count, GArray *columns)
{
    g_array_set_size(columns, 0);
    if (rules_fill_row(rules, first, second)) {
        for (uint32_t column = 0; column < count; column++)
            g_array_append_val(columns, column);
        return;
    }
    for (unsigned pattern = 0; pattern < 4; pattern++) {
        uint32_t row[RULE_INDICES] = {pattern & 1 ? ANY : first, pattern & 2 ? ANY : second};
        for (guint place = search(rules, row); place < rules->list->len; place++) {
            const Rule *rule = &g_array_index(rules->list, Rule, place);
            if (rule->index[0] != row[0] || rule->index[1] != row[1] || rule->index[2] == ANY)
                break;
            g_array_append_val(columns, rule->index[2]);
        }
    }
    g_array_sort(columns, compare_columns);
    uint32_t *column = (uint32_t *)(void *)columns->data;
    guint kept = 0;
    for (guint i = 0; i < columns->len; i++)
        if (!kept || column[i] != column[kept - 1])
            column[kept++] = column[i];
    g_array_set_size(columns, kept);
}
