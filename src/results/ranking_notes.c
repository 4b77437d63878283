/* What a ranking's numbers do not say by themselves. No sentence has a user's text in it. */
#include "results/ranking.h"

#include "protocol/terms.h"

typedef struct {
    size_t at_edge, incomplete_groups, without_value;
    bool has_unequal_runs;     /* among a group's models */
    size_t states[JOB_STATES]; /* of the jobs that are left out */
} Counts;

static Counts count_cases(const json_t *ranking)
{
    Counts counts = {0};
    size_t i, k;
    json_t *group, *winner, *job;
    json_array_foreach (json_object_get(ranking, "groups"), i, group) {
        const json_t *best = json_object_get(group, "best");
        counts.incomplete_groups += json_array_size(json_object_get(group, "missing")) > 0;
        counts.without_value += (size_t)json_integer_at(group, "without_value");
        json_array_foreach (best, k, winner) {
            counts.at_edge += json_is_true(json_object_get(winner, "at_edge"));
            counts.has_unequal_runs |=
                json_integer_at(winner, "runs") != json_integer_at(json_array_get(best, 0), "runs");
        }
    }
    json_array_foreach (json_object_get(ranking, "left_out"), i, job)
        counts.states[job_state_of(job)]++;
    return counts;
}

static void note_if(json_t *notes, bool applies, const char *sentence)
{
    if (applies)
        json_array_append_new(notes, json_string(sentence));
}

static void note_count(json_t *notes, size_t count, const char *one, const char *several, const char *rest)
{
    if (count)
        json_array_append_new(notes, json_sprintf("%zu %s %s", count, count == 1 ? one : several, rest));
}

json_t *ranking_notes(const json_t *ranking, RankingFacts facts)
{
    Counts counts = count_cases(ranking);
    const size_t *states = counts.states;
    json_t *notes = json_array();
    note_count(notes, states[JOB_QUEUED] + states[JOB_RUNNING] + states[JOB_PAUSED], "job has", "jobs have",
               "not ended, so this ranking may still change.");
    note_if(notes, facts.has_picked,
            "Each winner was picked by the same runs that score it, so these scores flatter the winners until they "
            "are confirmed on fresh seeds.");
    note_if(notes, facts.may_have_picked && !facts.has_picked,
            "If these runs also served to pick the settings, their scores flatter them until they are confirmed on "
            "fresh seeds.");
    if (ranking_is_confirmed(facts)) {
        g_autofree char *sweep =
            facts.confirms ? g_strdup_printf("experiment %" G_GINT64_FORMAT, facts.confirms) : g_strdup("a sweep");
        json_array_append_new(
            notes, json_sprintf("These are the winners of %s, run again. %s", sweep,
                                facts.has_sampled ? "Those that sample had fresh seeds."
                                                  : "None that is ranked samples, so their scores are as before."));
    }
    note_count(notes, facts.has_confirming ? facts.other_jobs : 0, "job was", "jobs were",
               "not made by a confirmation, so this ranking is not confirmed.");
    note_count(notes, counts.at_edge, "winner lies", "winners lie",
               "at the edge of the grid, so a wider sweep may find better settings.");
    note_count(notes, states[JOB_FAILED] + states[JOB_CANCELLED], "job that failed or was cancelled is",
               "jobs that failed or were cancelled are", "left out.");
    note_count(notes, states[JOB_SUCCEEDED], "job is", "jobs are",
               "left out because the uniform policy's gap, by which runs are scored, is not known.");
    note_count(notes, counts.incomplete_groups, "group lacks", "groups lack",
               "a result on some model. Such a score is not comparable, and comes after the others.");
    note_count(notes, counts.without_value, "run of the winners has", "runs of the winners have",
               "no value. Such a run counts as the worst, and a statistic that depends on it is left empty.");
    note_count(notes, facts.trivial_models, "model is", "models are",
               "solved by the uniform policy already, so every run scores 1 there.");
    note_if(notes, counts.has_unequal_runs,
            "Some models have more runs than others, and weigh more in the interquartile mean and the profile.");
    note_if(notes, facts.has_unequal_budgets,
            "The winners on one model do not all have the same kind of gradient and the same budget.");
    return notes;
}
