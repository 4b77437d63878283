#include "cli/notices.h"

#include <string.h>

#include "cli/terminal.h"

enum { MOST_RANGES = 8 };

struct Notices {
    GHashTable *said; /* "ID SENTENCE" */
};

/* The jobs of one sentence, and those whose sentence differs from it only in its numbers. */
typedef struct {
    const char *sentence;
    char *wording;
    GArray *same, *alike; /* of json_int_t */
} Group;

Notices *notices_new(void)
{
    Notices *notices = g_new(Notices, 1);
    notices->said = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    return notices;
}

void notices_free(Notices *notices)
{
    g_hash_table_unref(notices->said);
    g_free(notices);
}

static void group_clear(void *argument)
{
    Group *group = argument;
    g_free(group->wording);
    g_array_unref(group->same);
    g_array_unref(group->alike);
}

static char *without_numbers(const char *sentence)
{
    GString *wording = g_string_new(NULL);
    for (const char *at = sentence; *at; at++)
        if (!strchr("0123456789.+-", *at))
            g_string_append_c(wording, *at);
    return g_string_free(wording, false);
}

static void gather(Notices *notices, GArray *groups, const json_t *job, const char *sentence)
{
    json_int_t id = json_integer_at(job, json_member(job, "job") ? "job" : "id");
    if (!sentence || !g_hash_table_add(notices->said, g_strdup_printf("%" JSON_INTEGER_FORMAT " %s", id, sentence)))
        return;
    g_autofree char *wording = without_numbers(sentence);
    guint i = 0;
    while (i < groups->len && strcmp(g_array_index(groups, Group, i).wording, wording) != 0)
        i++;
    if (i == groups->len) {
        Group first = {sentence, g_steal_pointer(&wording), g_array_new(false, false, sizeof id),
                       g_array_new(false, false, sizeof id)};
        g_array_append_val(groups, first);
    }
    Group *group = &g_array_index(groups, Group, i);
    g_array_append_val(strcmp(group->sentence, sentence) == 0 ? group->same : group->alike, id);
}

static int compare_ids(const void *first, const void *second)
{
    json_int_t a = *(const json_int_t *)first, b = *(const json_int_t *)second;
    return (a > b) - (a < b);
}

/* As "jobs 3-5, 9". */
static char *name_jobs(GArray *list)
{
    g_array_sort(list, compare_ids);
    const json_int_t *ids = &g_array_index(list, json_int_t, 0);
    GString *text = g_string_new(list->len > 1 ? "jobs" : "job");
    guint next = 0;
    for (int ranges = 0; next < list->len && ranges < MOST_RANGES; ranges++) {
        guint first = next++;
        while (next < list->len && ids[next] - 1 == ids[next - 1])
            next++;
        g_string_append_printf(text, "%s %" JSON_INTEGER_FORMAT, first ? "," : "", ids[first]);
        if (next > first + 1)
            g_string_append_printf(text, "-%" JSON_INTEGER_FORMAT, ids[next - 1]);
    }
    if (next < list->len)
        g_string_append_printf(text, " and %u more", list->len - next);
    return g_string_free(text, false);
}

char *jobs_text(const json_t *ids)
{
    g_autoptr(GArray) list = g_array_new(false, false, sizeof(json_int_t));
    for (size_t i = 0; i < json_array_size(ids); i++)
        g_array_append_vals(list, &(json_int_t){json_integer_value(json_array_get(ids, i))}, 1);
    return name_jobs(list);
}

/* The member is a sentence, a list of them, or absent. */
static void say(Notices *notices, const json_t *jobs, const char *member, const char *opening, Bars *bars)
{
    g_autoptr(GArray) groups = g_array_new(false, false, sizeof(Group));
    g_array_set_clear_func(groups, group_clear);
    for (size_t i = 0; i < json_array_size(jobs); i++) {
        const json_t *job = json_array_get(jobs, i), *sentences = json_object_get(job, member);
        gather(notices, groups, job, json_string_value(sentences));
        for (size_t k = 0; k < json_array_size(sentences); k++)
            gather(notices, groups, job, json_string_value(json_array_get(sentences, k)));
    }
    fflush(stdout);
    for (guint i = 0; i < groups->len; i++) {
        const Group *group = &g_array_index(groups, Group, i);
        g_autofree char *same = name_jobs(group->same), *alike = group->alike->len ? name_jobs(group->alike) : NULL;
        bars_clear(bars);
        print_line(stderr, "dynpg: %s: %s: %s", opening, same, group->sentence);
        if (alike)
            print_line(stderr, "  Likewise %s, with other numbers.", alike);
    }
}

void notices_warn(Notices *notices, const json_t *jobs, Bars *bars)
{
    say(notices, jobs, "warnings", "warning", bars);
}

void notices_explain_waiting(Notices *notices, const json_t *jobs, Bars *bars)
{
    say(notices, jobs, "waiting_for", "waiting", bars);
}

void describe_mdp(const char *opening, const json_t *facts, double gamma)
{
    print_line(stderr, "%s as %s: %.0f states, %.0f transitions, γ = %.15g", opening, text_or_dash(facts, "format"),
               json_number_at(facts, "state_count"), json_number_at(facts, "transition_count"), gamma);
    const json_t *remarks = json_object_get(facts, "remarks");
    for (size_t i = 0; i < json_array_size(remarks); i++)
        if (json_is_string(json_array_get(remarks, i)))
            print_line(stderr, "  %s", json_string_value(json_array_get(remarks, i)));
}
