#include "results/winners.h"

#include <string.h>

#include "spec/fields.h"
#include "store/runs.h"
#include "support/cost.h"
#include "support/json_out.h"

void score_clear(Score *score)
{
    g_clear_pointer(&score->closed, g_array_unref);
    json_decref(score->edges);
}

bool takes_part(const StoredJob *job) { return job->state == JOB_SUCCEEDED && job->scale.uniform_gap >= 0; }

static void note_run(void *argument, const RunStanding *run)
{
    Score *score = argument;
    double closed = isnan(run->gap) ? -INFINITY : dynpg_gap_closed(&score->contender->job->scale, run->gap);
    g_array_append_val(score->closed, closed);
    claim_shared_memory(4.0 * score->closed->len * sizeof closed, NULL);
    score->without_value += isnan(run->gap) != 0;
    score->sum += isnan(run->gap) ? 0 : closed;
}

/* A run without a value is worse than any with one, so their share counts before the mean. Among equals, one within
 * the grid is better. */
static bool beats(const Score *ours, const Score *theirs)
{
    double our_runs = ours->closed->len, their_runs = theirs->closed->len;
    if ((double)ours->without_value * their_runs != (double)theirs->without_value * our_runs)
        return (double)ours->without_value * their_runs < (double)theirs->without_value * our_runs;
    if (ours->sum / our_runs != theirs->sum / their_runs)
        return ours->sum / our_runs > theirs->sum / their_runs;
    return json_array_size(theirs->edges) && !json_array_size(ours->edges);
}

json_t *settings_among(const GPtrArray *jobs, char **by)
{
    g_autoptr(json_t) differences = contenders_differences(jobs, contenders_know_requests(jobs));
    g_autoptr(json_t) names = json_object();
    const char *field;
    json_t *unused, *fields = json_array();
    for (size_t i = 0; i < json_array_size(differences); i++)
        json_object_set(names, json_string_value(json_array_get(differences, i)), json_true());
    for (guint i = 0; i < jobs->len; i++) {
        const StoredJob *job = contender_at(jobs, i)->job;
        json_object_foreach (json_member(job->tuning, "swept"), field, unused)
            if (json_at_path(job->spec, field) && !json_is_object(json_at_path(job->spec, field)))
                json_object_set(names, field, json_true());
    }
    json_object_foreach (names, field, unused)
        if (!is_field_of_problem(field) && strcmp(field, "seeds") != 0 && strcmp(field, "first_seed") != 0 &&
            !g_strv_contains((const char *const *)by, field))
            json_array_append_new(fields, json_string(field));
    return fields;
}

/* A name that is equal for the jobs that were posted alike in all settings but this one. */
static char *line_through(const StoredJob *job, const json_t *settings, size_t along)
{
    g_autoptr(json_t) others = json_pack("[I]", (json_int_t)along);
    for (size_t i = 0; i < json_array_size(settings); i++) {
        const char *field = json_string_value(json_array_get(settings, i));
        json_t *value = job->posted ? json_object_get(job->posted, field) : json_at_path(job->spec, field);
        json_array_append(others, value && i != along ? value : json_null());
    }
    g_autofree char *text = json_to_text(others);
    return g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, -1);
}

typedef struct {
    double low, high;
} Span;

static void widen(Span *span, const json_t *value)
{
    if (json_is_number(value))
        *span = (Span){MIN(span->low, json_number_value(value)), MAX(span->high, json_number_value(value))};
}

static bool is_bound(const char *name, double value)
{
    const Field *field = field_named(spec_fields, name);
    return field && field->min < field->max && (value == field->min || value == field->max);
}

/* Adds one setting to the edges of those jobs that end their line. A line spans its jobs and the lists that they
 * are from, so adding jobs can widen it, but deleting them does not narrow it. */
static void find_edges_along(const GPtrArray *jobs, const json_t *settings, size_t along, json_t *edges)
{
    const char *field = json_string_value(json_array_get(settings, along));
    g_autoptr(GHashTable) lines = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autofree Span **spans = g_new0(Span *, jobs->len);
    for (guint i = 0; i < jobs->len && cost_go_on(NULL); i++) {
        const StoredJob *job = contender_at(jobs, i)->job;
        if (!json_is_number(json_at_path(job->spec, field)))
            continue;
        g_autofree char *line = line_through(job, settings, along);
        if (!(spans[i] = g_hash_table_lookup(lines, line))) {
            spans[i] = g_memdup2(&(Span){INFINITY, -INFINITY}, sizeof(Span));
            g_hash_table_insert(lines, g_steal_pointer(&line), spans[i]);
        }
        const json_t *ends = json_object_get(json_member(job->tuning, "swept"), field);
        widen(spans[i], json_at_path(job->spec, field));
        widen(spans[i], json_array_get(ends, 0));
        widen(spans[i], json_array_get(ends, 1));
    }
    for (guint i = 0; i < jobs->len; i++) {
        double value = json_number_value(json_at_path(contender_at(jobs, i)->job->spec, field));
        const Span *span = spans[i];
        if (span && span->low < span->high && (value == span->low || value == span->high) &&
            !is_bound(field, value))
            json_array_append_new(json_array_get(edges, i), json_string(field));
    }
}

/* A list for each job. One that confirms a winner has that one's. */
static json_t *find_edges(const GPtrArray *jobs, const json_t *settings)
{
    json_t *edges = json_array();
    for (guint i = 0; i < jobs->len; i++)
        json_array_append_new(edges, json_array());
    for (size_t along = 0; along < json_array_size(settings); along++)
        find_edges_along(jobs, settings, along, edges);
    for (guint i = 0; i < jobs->len; i++) {
        const json_t *win = earlier_win(contender_at(jobs, i)->job), *earlier = json_member(win, "edges");
        if (win)
            json_array_clear(json_array_get(edges, i));
        for (size_t k = 0; k < json_array_size(earlier); k++)
            if (json_is_string(json_array_get(earlier, k)))
                json_array_append(json_array_get(edges, i), json_array_get(earlier, k));
    }
    return edges;
}

bool pick_winner(Snapshot *snapshot, const GPtrArray *jobs, const json_t *settings, Score *winner, size_t *tried,
                 GError **error)
{
    g_autoptr(json_t) edges = find_edges(jobs, settings);
    for (guint i = 0; i < jobs->len; i++) {
        const Contender *contender = contender_at(jobs, i);
        if (!takes_part(contender->job))
            continue;
        g_auto(Score) score = {contender, g_array_new(false, false, sizeof(double)),
                               .edges = json_incref(json_array_get(edges, i))};
        if (!runs_visit(snapshot, contender->job->id, note_run, &score, error))
            return false;
        ++*tried;
        if (score.closed->len && (!winner->contender || beats(&score, winner))) {
            score_clear(winner);
            *winner = score;
            score = (Score){0};
        }
    }
    return true;
}
