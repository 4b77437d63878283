#include "executors/slurm/cluster.h"

#include <string.h>
#include <unistd.h>

#include "executors/slurm/job_array.h"
#include "support/files.h"
#include "support/log.h"
#include "support/sync.h"

enum { KEY_LENGTH = 12 };
static const double round_seconds = 0.25;

struct Cluster {
    Scheduler *scheduler;
    Site site;
    GHashTable *arrays;  /* by name */
    GPtrArray *attended; /* those whose jobs have had a turn in this round */
    double next_poll;
    bool has_answered; /* at the last poll, so every array with tasks is known */
    char *silence;     /* why it has not; NULL before the first poll */

    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t stops;
    atomic_bool is_stopping;
};

/* NULL if the name is not one of this server's. */
static JobArray *array_named(Cluster *cluster, const char *name)
{
    JobArray *array = g_hash_table_lookup(cluster->arrays, name);
    if (!array && (array = job_array_new(&cluster->site, name)))
        g_hash_table_insert(cluster->arrays, array->name, array);
    return array;
}

/* A job that was resumed while its array is being withdrawn gets a new one afterwards. */
static void attend(Turn *turn, void *argument)
{
    Cluster *cluster = argument;
    g_autofree char *name = job_array_name(&cluster->site, turn->plan);
    bool is_new = !g_hash_table_contains(cluster->arrays, name);
    JobArray *array = array_named(cluster, name);
    g_ptr_array_add(cluster->attended, array);
    if (!array->is_withdrawn)
        job_array_collect(array, turn);
    /* The last poll showed no task of it, so it need not wait for the next. */
    if (is_new && cluster->has_answered)
        job_array_review(array);
}

static void cancel(const Cluster *cluster, JobArray *array)
{
    g_autoptr(GError) error = NULL;
    array->is_cancelled = true;
    if (!slurm_cancel(cluster->site.slurm, array->name, &error) && !cluster->is_stopping)
        log_line("job %" G_GINT64_FORMAT ": %s", array->job, error->message);
}

static void withdraw_if_obsolete(void *name, void *value, void *argument)
{
    (void)name;
    Cluster *cluster = argument;
    JobArray *array = value;
    bool is_obsolete = !scheduler_is_live(cluster->scheduler, array->job);
    for (guint i = 0; i < cluster->attended->len; i++) {
        const JobArray *current = cluster->attended->pdata[i];
        is_obsolete |= current->job == array->job && current != array;
    }
    array->is_withdrawn |= is_obsolete;
    /* Tasks that have delivered end by themselves. */
    if (array->is_withdrawn && !array->is_cancelled && cluster->has_answered && job_array_is_busy(array) &&
        !job_array_is_complete(array))
        cancel(cluster, array);
}

static void begin_poll(void *name, void *array, void *unused)
{
    (void)name, (void)unused;
    job_array_begin_poll(array);
}

/* A task without a folder is from an sbatch that was given up for dead. */
static void note_task(Cluster *cluster, const SlurmTask *task)
{
    JobArray *array =
        task->end ? g_hash_table_lookup(cluster->arrays, task->array) : array_named(cluster, task->array);
    if (array)
        job_array_note(array, task);
}

/* Returns whether the array is gone. Its folder goes last, since that is how a restarted daemon knows of it. */
static gboolean wind_up(void *name, void *value, void *cluster)
{
    (void)name;
    JobArray *array = value;
    if (!array->is_withdrawn)
        return false;
    if (job_array_is_busy(array)) {
        cancel(cluster, array);
        return false;
    }
    g_ptr_array_remove(((Cluster *)cluster)->attended, array);
    return folder_remove(array->folder);
}

static void note_answer(Cluster *cluster, const GError *error)
{
    if (error && !cluster->silence && !cluster->is_stopping)
        log_line("jobs wait for Slurm: %s", error->message);
    else if (!error && cluster->silence)
        log_line("Slurm answers again");
    g_free(cluster->silence);
    cluster->silence = error ? g_strdup(error->message) : NULL;
    cluster->has_answered = !error;
}

/* While Slurm does not answer, no task counts as lost. */
static void poll_slurm(Cluster *cluster)
{
    g_autoptr(GError) error = NULL;
    g_autofree char *listing = slurm_list_tasks(cluster->site.slurm, &error);
    cluster->next_poll = monotonic_seconds() + cluster->site.settings->poll_seconds;
    note_answer(cluster, error);
    if (!listing)
        return;
    backoff_note_poll(&cluster->site.backoff);
    g_hash_table_foreach(cluster->arrays, begin_poll, NULL);
    SlurmTask task;
    for (char *rest = listing; slurm_next_task(&rest, &task);)
        note_task(cluster, &task);
    for (guint i = 0; i < cluster->attended->len; i++) {
        JobArray *array = cluster->attended->pdata[i];
        if (!array->is_withdrawn)
            job_array_review(array);
    }
    g_hash_table_foreach_remove(cluster->arrays, wind_up, cluster);
}

static char *waiting_for(const Cluster *cluster, const JobArray *array)
{
    if (cluster->silence && (array->is_withdrawn || !array->live.running))
        return g_strdup_printf("It waits until Slurm answers: %s.", cluster->silence);
    return array->is_withdrawn ? g_strdup("Its earlier tasks have yet to end.") : job_array_waiting_for(array);
}

static void submit_and_report(Cluster *cluster, JobArray *array)
{
    if (cluster->is_stopping || !scheduler_is_live(cluster->scheduler, array->job))
        return;
    if (cluster->has_answered && !array->is_withdrawn)
        job_array_submit_due(array);
    g_autofree char *sentence = waiting_for(cluster, array);
    scheduler_note_waiting(cluster->scheduler, array->job, sentence);
    if (g_strcmp0(sentence, array->announced) != 0) {
        g_free(array->announced);
        array->announced = g_steal_pointer(&sentence);
        scheduler_announce(cluster->scheduler, array->job);
    }
}

static void *make_rounds(void *argument)
{
    Cluster *cluster = argument;
    while (!cluster->is_stopping) {
        g_autoptr(GArray) jobs = scheduler_slurm_jobs(cluster->scheduler);
        g_ptr_array_set_size(cluster->attended, 0);
        for (guint i = 0; i < jobs->len; i++)
            scheduler_lend(cluster->scheduler, g_array_index(jobs, int64_t, i), attend, cluster);
        g_hash_table_foreach(cluster->arrays, withdraw_if_obsolete, cluster);
        if (g_hash_table_size(cluster->arrays) && monotonic_seconds() >= cluster->next_poll)
            poll_slurm(cluster);
        for (guint i = 0; i < cluster->attended->len; i++)
            submit_and_report(cluster, cluster->attended->pdata[i]);
        LOCK(&cluster->lock);
        if (!cluster->is_stopping)
            wait_until(&cluster->stops, &cluster->lock,
                       monotonic_seconds() + MIN(round_seconds, cluster->site.settings->poll_seconds));
    }
    return NULL;
}

/* The key is kept beside the database and not in it, so that a served backup leaves the original's arrays alone. */
static bool find_prefix(Site *site, const Store *store, GError **error)
{
    g_autofree char *path = g_build_filename(store_folder(store), "slurm.key", NULL), *key = NULL;
    if ((!g_file_test(path, G_FILE_TEST_EXISTS) &&
         !g_file_set_contents(path, random_secret().text, KEY_LENGTH, error)) ||
        !g_file_get_contents(path, &key, NULL, error))
        return false;
    site->prefix = g_strdup_printf("dynpg-%.*s-", KEY_LENGTH, key);
    return strspn(key, "0123456789abcdef") == KEY_LENGTH || invalid(error, "%s is damaged; delete it", path);
}

static bool find_arrays(Cluster *cluster, GError **error)
{
    const char *path = cluster->site.folder;
    /* sbatch would expand them in the path of a task's log. */
    if (strpbrk(path, "%\\"))
        return invalid(error, "its path must have no %% or \\");
    if (g_mkdir_with_parents(path, 0700) != 0 || access(path, W_OK) != 0)
        return fail_io(error, "write to it");
    g_autoptr(GDir) folder = g_dir_open(path, 0, error);
    for (const char *name; folder && (name = g_dir_read_name(folder));)
        array_named(cluster, name);
    return folder;
}

static void free_array(void *array) { job_array_free(array); }

static void cluster_free(Cluster *cluster)
{
    g_ptr_array_unref(cluster->attended);
    g_hash_table_unref(cluster->arrays);
    g_clear_pointer(&cluster->site.slurm, slurm_free);
    backoff_clear(&cluster->site.backoff);
    g_free(cluster->silence);
    g_free(cluster->site.folder);
    g_free(cluster->site.program);
    g_free(cluster->site.prefix);
    g_free(cluster);
}

Cluster *cluster_start(const JobService *service, const SlurmSettings *settings, GError **error)
{
    Cluster *cluster = g_new(Cluster, 1);
    *cluster = (Cluster){service->scheduler,
                         {settings, .folder = g_canonicalize_filename(settings->folder, NULL)},
                         g_hash_table_new_full(g_str_hash, g_str_equal, NULL, free_array),
                         g_ptr_array_new()};
    Site *site = &cluster->site;
    site->program = settings->program ? g_canonicalize_filename(settings->program, NULL)
                                      : g_file_read_link("/proc/self/exe", error);
    if (!site->program || !(site->slurm = slurm_open(settings, &cluster->is_stopping, error)) ||
        !find_prefix(site, service->catalog.store, error) ||
        !(find_arrays(cluster, error) || fail_at(error, "slurm-folder: %s: ", site->folder))) {
        cluster_free(cluster);
        return NULL;
    }
    pthread_mutex_init(&cluster->lock, NULL);
    condition_init(&cluster->stops);
    cluster->thread = thread_start("cluster", make_rounds, cluster);
    return cluster;
}

void cluster_stop(Cluster *cluster)
{
    {
        LOCK(&cluster->lock);
        cluster->is_stopping = true;
        pthread_cond_signal(&cluster->stops);
    }
    pthread_join(cluster->thread, NULL);
    cluster_free(cluster);
}
