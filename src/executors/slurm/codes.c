/* The states and reasons are those of squeue(1) and of Slurm's page on resource limits. */
#include "executors/slurm/codes.h"

#include <glib.h>
#include <string.h>

static const SlurmEnd ends[] = {
    {"BOOT_FAIL"},
    {"CANCELLED"},
    {"COMPLETED"},
    {"DEADLINE", "see --deadline in slurm-options"},
    {"FAILED"},
    {"NODE_FAIL", NULL, {"DUE TO NODE FAILURE"}},
    {"OUT_OF_MEMORY", "raise slurm-memory", {"oom-kill event", "oom_kill event"}},
    {"PREEMPTED", NULL, {"DUE TO PREEMPTION"}},
    {"TIMEOUT", "raise slurm-time, or slurm-tasks for smaller shards", {"DUE TO TIME LIMIT"}},
};

const SlurmEnd *slurm_end_of_state(const char *state)
{
    for (size_t i = 0; i < G_N_ELEMENTS(ends); i++)
        if (strcmp(state, ends[i].state) == 0)
            return &ends[i];
    return NULL;
}

const SlurmEnd *slurm_end_of_log(const char *words)
{
    for (size_t i = 0; i < G_N_ELEMENTS(ends); i++)
        for (size_t k = 0; k < G_N_ELEMENTS(ends[i].log_words); k++)
            if (ends[i].log_words[k] && strstr(words, ends[i].log_words[k]))
                return &ends[i];
    return NULL;
}

bool slurm_state_is_waiting(const char *state)
{
    static const char *const states[] = {"CONFIGURING",  "PENDING", "REQUEUED",  "REQUEUE_FED",   "REQUEUE_HOLD",
                                         "SPECIAL_EXIT", "STOPPED", "SUSPENDED", "RESV_DEL_HOLD", NULL};
    return g_strv_contains(states, state);
}

static bool matches_any(const char *const *patterns, const char *text)
{
    for (size_t i = 0; patterns[i]; i++)
        if (g_pattern_match_simple(patterns[i], text))
            return true;
    return false;
}

/* PartitionNodeLimit is not among them, since it is also given while nodes are down. */
bool slurm_reason_is_lasting(const char *reason)
{
    static const char *const patterns[] = {
        "AccountNotAllowed", "BadConstraints",   "DependencyNeverSatisfied", "InvalidAccount", "InvalidQOS",
        "MaxMemPerLimit",    "PartitionConfig",  "PartitionTimeLimit",       "QOSNotAllowed",  "QOSMin*",
        "AssocMax*PerJob*",  "AssocMax*PerNode", "QOSMax*PerJob*",           "QOSMax*PerNode", NULL};
    return matches_any(patterns, reason);
}

/* Every limit of an account is refused as "Job violates accounting/QOS policy". Only the line before says which. */
bool slurm_refusal_is_passing(const char *message)
{
    static const char *const patterns[] = {
        /* Too many tasks for now, of the user, account, QOS or cluster. */
        "*MaxSubmitJob*",
        "*GrpSubmitJob*",
        "*job queue full*",
        "*temporarily*",
        "*try again*",
        /* The controller or its database is away. */
        "*Unable to contact slurm controller*",
        "*standby mode*",
        "*Socket timed out*",
        "*Zero Bytes were transmitted*",
        "*Communication connection failure*",
        "*Connection refused*",
        "*Connection reset*",
        "*Connection timed out*",
        "*problem talking to the database*",
        /* The partition is drained, as before maintenance. */
        "*Required partition not available*",
        NULL,
    };
    return matches_any(patterns, message);
}
