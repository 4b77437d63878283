#include "executors/slurm/job_array.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <stdlib.h>
#include <string.h>

#include "executors/slurm/shard.h"
#include "support/files.h"
#include "support/json_out.h"
#include "support/log.h"
#include "support/number.h"

/* A shared file system can show a result later than Slurm shows its task's end. */
enum { ABSENCES_UNTIL_LOST = 2 };
/* Slurm can give a lasting reason for a moment, as while it reloads its accounts or tries several partitions. */
enum { POLLS_UNTIL_STUCK = 12 };

/* The same for every job: what users wrote is in the two files. A node picks its own kernels. */
static const char script[] = "#!/bin/sh\n"
                             "unset DYNPG_CPU\n"
                             "exec \"$1\" run model.npz --spec spec.json --shard \"$SLURM_ARRAY_TASK_ID/$2\" \\\n"
                             "    --workers \"$SLURM_CPUS_ON_NODE\" -f -o \"$SLURM_ARRAY_TASK_ID.npz\"\n";

struct Task {
    bool is_done, is_listed, is_due;
    uint8_t attempts;
    unsigned absences; /* from squeue, in a row */
    int64_t submitted; /* this and the next two are of the last attempt, where they are known */
    const SlurmEnd *end;
    char *refusal;
};

static uint64_t count_shards(const Site *site, const Spec *spec)
{
    return MIN(site->settings->tasks, (spec->values.seeds - 1) / site->settings->cpus + 1);
}

char *job_array_name(const Site *site, const Plan *plan)
{
    return g_strdup_printf("%s%" G_GINT64_FORMAT "-%" G_GINT64_FORMAT ".%" G_GUINT64_FORMAT ".%" G_GUINT64_FORMAT
                           ".%u",
                           site->prefix, plan->job, plan->spec->generation, plan->spec->values.seeds,
                           count_shards(site, plan->spec), dynpg_numerics_version(&plan->spec->values.config));
}

JobArray *job_array_new(Site *site, const char *name)
{
    const char *rest = g_str_has_prefix(name, site->prefix) ? name + strlen(site->prefix) : NULL;
    if (!rest || rest[strspn(rest, "0123456789-.")])
        return NULL;
    JobArray *array = g_new(JobArray, 1);
    *array = (JobArray){site, g_strdup(name), g_build_filename(site->folder, name, NULL), strtoll(rest, NULL, 10)};
    return array;
}

static void live_tasks_clear(LiveTasks *live)
{
    g_free(live->state);
    g_free(live->reason);
    *live = (LiveTasks){0};
}

void job_array_free(JobArray *array)
{
    live_tasks_clear(&array->live);
    g_free(array->refusal);
    g_free(array->announced);
    for (uint64_t i = 0; i < array->task_count; i++)
        g_free(array->tasks[i].refusal);
    g_free(array->tasks);
    g_clear_error(&array->failure);
    g_free(array->name);
    g_free(array->folder);
    g_free(array);
}

static char *task_path(const JobArray *array, uint64_t index, const char *extension)
{
    return g_strdup_printf("%s/%" G_GUINT64_FORMAT ".%s", array->folder, index, extension);
}

static bool write_file(const JobArray *array, const char *name, const char *bytes, gssize size, GError **error)
{
    g_autofree char *path = g_build_filename(array->folder, name, NULL);
    return g_file_set_contents(path, bytes, size, error);
}

static bool write_inputs(const JobArray *array, const Spec *spec, GError **error)
{
    g_autoptr(json_t) local = shard_spec(spec, (Shard){0, 1});
    g_autofree char *text = json_to_text(local), *path = g_build_filename(array->folder, "model.npz", NULL);
    g_auto(NewFile) model = {0};
    return (g_mkdir(array->folder, 0700) == 0 || errno == EEXIST || fail_io(error, "make the job's folder")) &&
           write_file(array, "task.sh", script, -1, error) && write_file(array, "spec.json", text, -1, error) &&
           new_file_open(&model, path, error) &&
           npz_format.write(&(Export){spec->mdp->model, NULL, spec->mdp->gamma}, model.file, error) &&
           new_file_publish(&model, error);
}

/* The file "attempts" has a byte for each task, so that a restart does not lift the bound. */
static void load_tasks(JobArray *array, const Plan *plan)
{
    g_autofree char *path = g_build_filename(array->folder, "attempts", NULL), *attempts = NULL;
    size_t size = 0;
    g_file_get_contents(path, &attempts, &size, NULL);
    array->model = model_fingerprint(plan->spec->mdp->model);
    array->task_count = count_shards(array->site, plan->spec);
    array->tasks = g_new(Task, array->task_count);
    for (uint64_t i = 0; i < array->task_count; i++)
        array->tasks[i] = (Task){shard_is_stored(plan, (Shard){i, array->task_count}),
                                 .attempts = i < size ? (uint8_t)attempts[i] : 0};
}

static void save_attempts(const JobArray *array)
{
    g_autofree char *attempts = g_malloc(array->task_count);
    g_autoptr(GError) error = NULL;
    for (uint64_t i = 0; i < array->task_count; i++)
        attempts[i] = (char)array->tasks[i].attempts;
    if (!write_file(array, "attempts", attempts, (gssize)array->task_count, &error))
        log_line("job %" G_GINT64_FORMAT ": %s", array->job, error->message);
}

/* Returns whether the file has served. */
static bool take_in(JobArray *array, uint64_t index, const char *path, Turn *turn)
{
    Task *task = &array->tasks[index];
    Shard shard = {index, array->task_count};
    g_autoptr(GError) error = NULL;
    g_autoptr(FILE) file = task->is_done ? NULL : fopen(path, "re");
    if (task->is_done ||
        (file ? shard_take_in(turn, shard, &array->model, file, &error) : fail_io(&error, "read it")))
        return (task->is_done = shard_is_stored(turn->plan, shard));
    log_line("job %" G_GINT64_FORMAT ": shard %" G_GUINT64_FORMAT " was refused: %s", array->job, index,
             error->message);
    g_free(task->refusal);
    task->refusal = g_strdup(error->message);
    g_unlink(path);
    return false;
}

static void take_in_all(JobArray *array, Turn *turn, GError **error)
{
    g_autoptr(GDir) folder = g_dir_open(array->folder, 0, error);
    g_autoptr(GPtrArray) spent = g_ptr_array_new_with_free_func(g_free);
    for (const char *name;
         folder && !turn->error && !turn_is_interrupted(turn) && (name = g_dir_read_name(folder));) {
        char *extension;
        uint64_t index = strtoull(name, &extension, 10);
        if (index >= array->task_count || strcmp(extension, ".npz") != 0)
            continue;
        g_autofree char *path = g_build_filename(array->folder, name, NULL);
        if (take_in(array, index, path, turn))
            g_ptr_array_add(spent, g_steal_pointer(&path));
    }
    bool is_on_disk = spent->len && jobs_flush(turn->plan->store, NULL);
    for (guint i = 0; is_on_disk && i < spent->len; i++)
        g_unlink(spent->pdata[i]);
}

void job_array_collect(JobArray *array, Turn *turn)
{
    g_autoptr(GError) error = NULL;
    if (!array->tasks && write_inputs(array, turn->plan->spec, &error))
        load_tasks(array, turn->plan);
    if (array->tasks)
        take_in_all(array, turn, &error);
    if (error && !turn->error)
        (void)fail(&turn->error, PROBLEM_UNAVAILABLE, "slurm-folder: %s", error->message);
    if (!turn->error)
        turn->error = g_steal_pointer(&array->failure);
    array->is_withdrawn = turn->error;
}

bool job_array_is_complete(const JobArray *array)
{
    for (uint64_t i = 0; i < array->task_count; i++)
        if (!array->tasks[i].is_done)
            return false;
    return array->tasks;
}

void job_array_begin_poll(JobArray *array)
{
    live_tasks_clear(&array->live);
    g_clear_pointer(&array->refusal, g_free);
    for (uint64_t i = 0; i < array->task_count; i++)
        array->tasks[i].is_listed = false;
}

static void count_live(LiveTasks *live, const SlurmTask *listed)
{
    if (!slurm_state_is_waiting(listed->state)) {
        live->running++;
        return;
    }
    live->waiting++;
    live->stuck += slurm_reason_is_lasting(listed->reason);
    if (!live->state) {
        live->state = g_strdup(listed->state);
        live->reason = g_utf8_make_valid(listed->reason, -1);
    }
}

static void begin_attempt(Task *task)
{
    g_free(task->refusal);
    *task = (Task){task->is_done, .attempts = (uint8_t)(task->attempts + 1)};
}

void job_array_note(JobArray *array, const SlurmTask *listed)
{
    if (!listed->end)
        count_live(&array->live, listed);
    if (listed->index >= array->task_count)
        return;
    Task *task = &array->tasks[listed->index];
    /* Slurm may have taken it though sbatch, or the daemon, did not live to say so. */
    if (!listed->end && (task->is_due || !task->attempts))
        begin_attempt(task);
    task->is_listed |= !listed->end;
    /* Its earlier attempts are listed too, and with several clusters not in order. */
    if (listed->submitted >= task->submitted) {
        task->submitted = listed->submitted;
        task->end = listed->end;
    }
}

static char *describe_loss(const JobArray *array, uint64_t index)
{
    const Task *task = &array->tasks[index];
    g_autofree char *path = task_path(array, index, "log");
    g_autoptr(FILE) log = fopen(path, "re");
    g_autofree char *words =
        log ? last_words(fileno(log)) : g_strdup("it has no log; do the nodes share slurm-folder?");
    const SlurmEnd *end = task->end ? task->end : slurm_end_of_log(words);
    GString *loss = g_string_new("its task ended");
    if (end)
        g_string_append_printf(loss, " as %s", end->state);
    if (end && end->advice)
        g_string_append_printf(loss, " (%s)", end->advice);
    if (task->refusal)
        g_string_append_printf(loss, " with a result that was refused (%s)", task->refusal);
    else
        g_string_append(loss, " without a result");
    if (*words)
        g_string_append_printf(loss, ": %s", words);
    return g_string_free(loss, false);
}

/* Whether the task is to be submitted. */
static bool review(JobArray *array, uint64_t index)
{
    Task *task = &array->tasks[index];
    task->absences = task->is_listed ? 0 : task->absences + 1;
    if (task->is_done || array->failure)
        return false;
    if (task->is_due || !task->attempts)
        return true;
    if (task->absences < ABSENCES_UNTIL_LOST)
        return false;
    g_autofree char *loss = describe_loss(array, index);
    log_line("job %" G_GINT64_FORMAT ": shard %" G_GUINT64_FORMAT " is lost: %s", array->job, index, loss);
    return task->attempts < array->site->settings->attempts ||
           invalid(&array->failure, "shard %" G_GUINT64_FORMAT " is given up after attempt %d: %s", index,
                   task->attempts, loss);
}

void job_array_review(JobArray *array)
{
    for (uint64_t i = 0; i < array->task_count; i++)
        array->tasks[i].is_due = review(array, i);
    const LiveTasks *live = &array->live;
    bool is_stuck = live->stuck && live->stuck == live->waiting && !live->running;
    array->stuck_polls = is_stuck ? array->stuck_polls + 1 : 0;
    if (array->stuck_polls >= POLLS_UNTIL_STUCK && !array->failure)
        (void)fail(&array->failure, PROBLEM_UNAVAILABLE,
                   "its tasks can never start: Slurm has them as %s, for the reason %s; change what the slurm- "
                   "settings ask for, and resume the job",
                   live->state, live->reason);
}

/* Its result can still arrive after it was found lost, or after a restart that never saw it run. */
static bool is_to_submit(const JobArray *array, uint64_t index)
{
    if (!array->tasks[index].is_due || array->tasks[index].is_done)
        return false;
    g_autofree char *result = task_path(array, index, "npz");
    return !g_file_test(result, G_FILE_TEST_EXISTS);
}

/* The first tasks that are due, up to so many. */
static GArray *choose_tasks(const JobArray *array, uint64_t most)
{
    GArray *chosen = g_array_new(false, false, sizeof(uint64_t));
    for (uint64_t i = 0; i < array->task_count && chosen->len < most; i++)
        if (is_to_submit(array, i))
            g_array_append_val(chosen, i);
    return chosen;
}

/* As "0-3,7". */
static char *list_indices(const GArray *chosen)
{
    const uint64_t *indices = &g_array_index(chosen, uint64_t, 0);
    GString *list = g_string_new(NULL);
    for (guint i = 0; i < chosen->len; i++) {
        bool follows = i > 0 && indices[i - 1] + 1 == indices[i],
             is_followed = i + 1 < chosen->len && indices[i] + 1 == indices[i + 1];
        if (!(follows && is_followed))
            g_string_append_printf(list, "%s%" G_GUINT64_FORMAT, follows ? "-" : list->len ? "," : "", indices[i]);
    }
    return g_string_free(list, false);
}

/* Pausing a job cancels its tasks, so that waits until it has none left. */
static void note_refusal(JobArray *array, uint64_t offered, const GError *error)
{
    log_line("job %" G_GINT64_FORMAT ": %s", array->job, error->message);
    if (error->code == PROBLEM_BUSY)
        backoff_note_refused(&array->site->backoff, offered, error->message);
    else if (++array->refusals >= array->site->settings->attempts && !job_array_is_busy(array))
        array->failure = g_error_copy(error);
    else
        array->refusal = g_strdup(error->message);
}

static bool submit(JobArray *array, const GArray *chosen)
{
    Site *site = array->site;
    g_autofree char *path = g_build_filename(array->folder, "task.sh", NULL), *indices = list_indices(chosen);
    g_autoptr(GError) error = NULL;
    NumberText count = integer_text((int64_t)array->task_count);
    if (!slurm_submit(site->slurm, array->name, indices, array->folder,
                      (const char *[]){path, site->program, count.text, NULL}, &error)) {
        note_refusal(array, chosen->len, error);
        return false;
    }
    log_line("job %" G_GINT64_FORMAT ": submitted tasks %s of %s", array->job, indices, array->name);
    backoff_note_accepted(&site->backoff, chosen->len);
    array->refusals = 0;
    array->live.waiting += chosen->len;
    for (guint i = 0; i < chosen->len; i++)
        begin_attempt(&array->tasks[g_array_index(chosen, uint64_t, i)]);
    save_attempts(array);
    return true;
}

void job_array_submit_due(JobArray *array)
{
    while (!array->failure && !array->refusal) {
        g_autoptr(GArray) chosen = choose_tasks(array, backoff_allowance(&array->site->backoff));
        if (!chosen->len || !submit(array, chosen))
            return;
    }
}

char *job_array_waiting_for(const JobArray *array)
{
    const LiveTasks *live = &array->live;
    if (live->running)
        return NULL;
    if (live->state)
        return g_strdup_printf("Slurm has its tasks as %s, for the reason %s.%s", live->state, live->reason,
                               array->stuck_polls ? " They cannot start with the server's slurm- settings." : "");
    if (live->waiting)
        return g_strdup("Its tasks are submitted, and Slurm has not yet shown one as running.");
    const char *refusal = array->refusal ? array->refusal : array->site->backoff.refusal;
    g_autoptr(GArray) due = choose_tasks(array, 1);
    return due->len && refusal ? g_strdup_printf("It waits until Slurm takes its tasks: %s.", refusal) : NULL;
}
