#include "jobs/job_array.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <stdlib.h>
#include <string.h>

#include "formats/json_out.h"
#include "formats/number.h"
#include "jobs/shard.h"
#include "support/files.h"
#include "support/log.h"

/* A shared file system can show a result later than Slurm shows its task's end. */
enum { ABSENCES_UNTIL_LOST = 2 };

/* The same for every job: what users wrote is in the two files. A node picks its own kernels. */
static const char script[] = "#!/bin/sh\n"
                             "unset DYNPG_CPU\n"
                             "exec \"$1\" run model.npz --spec spec.json --shard \"$SLURM_ARRAY_TASK_ID/$2\" \\\n"
                             "    --workers \"$SLURM_CPUS_ON_NODE\" -f -o \"$SLURM_ARRAY_TASK_ID.npz\"\n";

struct Task {
    bool is_done, is_listed;
    uint8_t attempts;
    unsigned absences;    /* from squeue, in a row */
    const char *ended_as; /* this and the next are of the last attempt, or NULL */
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

JobArray *job_array_new(const Site *site, const char *name)
{
    const char *rest = g_str_has_prefix(name, site->prefix) ? name + strlen(site->prefix) : NULL;
    if (!rest || rest[strspn(rest, "0123456789-.")])
        return NULL;
    JobArray *array = g_new(JobArray, 1);
    *array = (JobArray){site, g_strdup(name), g_build_filename(site->folder, name, NULL), strtoll(rest, NULL, 10)};
    return array;
}

void job_array_free(JobArray *array)
{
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

void job_array_note(JobArray *array, const SlurmTask *listed)
{
    array->is_busy |= !listed->ended_as;
    if (listed->index >= array->task_count)
        return;
    Task *task = &array->tasks[listed->index];
    task->is_listed |= !listed->ended_as;
    task->ended_as = listed->ended_as;
    /* The daemon may have died before sbatch returned. */
    if (task->is_listed && !task->attempts)
        task->attempts = 1;
}

static char *describe_loss(const JobArray *array, uint64_t index)
{
    const Task *task = &array->tasks[index];
    if (task->refusal)
        return g_strconcat("its result was refused: ", task->refusal, NULL);
    g_autofree char *path = task_path(array, index, "log");
    g_autoptr(FILE) log = fopen(path, "re");
    g_autofree char *words =
        log ? last_words(fileno(log)) : g_strdup("it has no log; do the nodes share slurm-folder?");
    return g_strconcat("its task ended", task->ended_as ? " as " : "", task->ended_as ? task->ended_as : "",
                       " without a result", *words ? ": " : "", words, NULL);
}

/* Whether the task is to be submitted now. */
static bool review(JobArray *array, uint64_t index)
{
    Task *task = &array->tasks[index];
    task->absences = task->is_listed ? 0 : task->absences + 1;
    task->is_listed = false;
    if (task->is_done || array->failure || !task->attempts || task->absences < ABSENCES_UNTIL_LOST)
        return !task->is_done && !task->attempts;
    g_autofree char *loss = describe_loss(array, index);
    log_line("job %" G_GINT64_FORMAT ": shard %" G_GUINT64_FORMAT " is lost: %s", array->job, index, loss);
    return task->attempts < array->site->settings->attempts ||
           invalid(&array->failure, "shard %" G_GUINT64_FORMAT " is given up after attempt %d: %s", index,
                   task->attempts, loss);
}

/* As "0-3,7". */
static GString *list_indices(const bool *is_due, uint64_t count)
{
    GString *list = g_string_new(NULL);
    for (uint64_t i = 0; i < count; i++) {
        bool follows = i > 0 && is_due[i - 1], is_followed = i + 1 < count && is_due[i + 1];
        if (is_due[i] && !(follows && is_followed))
            g_string_append_printf(list, "%s%" G_GUINT64_FORMAT, follows ? "-" : list->len ? "," : "", i);
    }
    return list;
}

static bool submit(JobArray *array, const char *indices)
{
    const Site *site = array->site;
    g_autofree char *path = g_build_filename(array->folder, "task.sh", NULL);
    g_autoptr(GError) error = NULL;
    NumberText count = integer_text((int64_t)array->task_count);
    if (slurm_submit(site->slurm, array->name, indices, array->folder,
                     (const char *[]){path, site->program, count.text, NULL}, &error)) {
        log_line("job %" G_GINT64_FORMAT ": submitted tasks %s of %s", array->job, indices, array->name);
        array->refusals = 0;
        return true;
    }
    log_line("job %" G_GINT64_FORMAT ": %s", array->job, error->message);
    if (++array->refusals >= site->settings->attempts)
        array->failure = g_steal_pointer(&error);
    return false;
}

void job_array_submit_missing(JobArray *array)
{
    g_autofree bool *is_due = g_new(bool, array->task_count);
    for (uint64_t i = 0; i < array->task_count; i++)
        is_due[i] = review(array, i);
    g_autoptr(GString) indices = list_indices(is_due, array->task_count);
    if (array->failure || !indices->len || !submit(array, indices->str))
        return;
    for (uint64_t i = 0; i < array->task_count; i++)
        if (is_due[i]) {
            g_free(array->tasks[i].refusal);
            array->tasks[i] = (Task){.attempts = (uint8_t)(array->tasks[i].attempts + 1)};
        }
    save_attempts(array);
}
