#include <stdlib.h>
#include <string.h>

#include "cli/chart.h"
#include "cli/commands.h"
#include "cli/display.h"
#include "cli/dry_run.h"
#include "cli/interrupt.h"
#include "cli/job_options.h"
#include "cli/models.h"
#include "cli/output.h"
#include "cli/results.h"
#include "cli/terminal.h"
#include "daemon/scratch_service.h"
#include "executors/slurm/shard.h"
#include "results/archive.h"
#include "results/comparison.h"

static const char summary[] =
    "Runs a job here, without a server, to the same bits. The results go into a bundle, which a server can "
    "import.\n" MODELS_HELP " Ctrl-C keeps the results so far. " JOB_OPTIONS_HELP "\n"
    "Examples:\n"
    "  dynpg run taxi.json --gamma 0.95 --algorithm dynpg,pg --gradient sampled --seeds 100 -o taxi.npz\n"
    "  dynpg run committal --algorithm dynpg --gradient sampled --seeds 1e6 --shard 7/100 -o part-7.npz";

typedef struct {
    Settings settings;
    const char *output, *shard;
    gboolean overwrites, wants_json, is_dry_run;
} RunOptions;

static const Field run_fields[] = {
    {"shard", FIELD_TEXT, offsetof(RunOptions, shard), "I/N: only part I, from 0, of N equal parts of the seeds.",
     .max = 40},
    {"workers", FIELD_COUNT, offsetof(RunOptions, settings.workers),
     "Threads that compute. Default: all usable cores.", 1, .max = 1024},
    {"memory", FIELD_TEXT, offsetof(RunOptions, settings.memory),
     "What jobs may take, such as 8G. Default: 60% of the machine or cgroup.", .max = 40},
    {0},
};

/* If another run has taken the name meanwhile, both bundles stay. */
static bool publish(NewFile *bundle, GError **error)
{
    if (new_file_publish(bundle, error) || !g_error_matches(*error, PROBLEM, PROBLEM_CONFLICT))
        return !*error;
    g_clear_error(error);
    g_autofree char *taken = bundle->path;
    bundle->path = g_strconcat(taken, strrchr(bundle->hidden_path, '-'), NULL);
    print_line(stderr, "dynpg: %s has appeared meanwhile, so this bundle is %s", taken, bundle->path);
    return new_file_publish(bundle, error);
}

static int64_t add_mdp(void *context, MdpInput *input, GError **error)
{
    const JobService *service = context;
    input->upload.scratch_folder = store_folder(service->catalog.store);
    input->upload.most_transitions = job_service_most_transitions(service);
    g_autoptr(Upload) upload = upload_read(input->file, &input->upload, error);
    if (upload && json_array_size(json_object_get(upload->facts, "remarks")))
        describe_mdp("Read", upload->facts, upload->gamma);
    return upload ? catalog_add(&service->catalog, upload, &(Origin){"run"}, &(Details){upload->name}, error) : 0;
}

static bool read_shard(const char *text, Shard *shard, GError **error)
{
    g_auto(GStrv) numbers = g_strsplit(text, "/", -1);
    return (g_strv_length(numbers) == 2 &&
            g_ascii_string_to_unsigned(numbers[1], 10, 1, UINT32_MAX, &shard->count, NULL) &&
            g_ascii_string_to_unsigned(numbers[0], 10, 0, shard->count - 1, &shard->index, NULL)) ||
           invalid(error, "--shard: must be I/N with I from 0 to N - 1, such as 0/10, not \"%s\"", text);
}

/* Makes the request's one job that of its shard. */
static bool narrow(const JobService *service, const char *text, json_t *request, GError **error)
{
    Shard shard;
    json_t *job = json_member(request, "base");
    if (!job || json_member(request, "sweep") || json_member(request, "methods"))
        return invalid(error, "--shard: applies to one job, and not to a list or a sweep");
    g_autoptr(json_t) unlabelled = json_copy(job);
    for (const Field *field = job_labelling_fields; field->name; field++)
        json_object_del(unlabelled, field->name);
    g_autoptr(Spec) whole =
        read_shard(text, &shard, error) ? spec_read(&service->catalog, unlabelled, error) : NULL;
    if (whole && shard.count > whole->values.seeds)
        return invalid(error, "--shard: there are more parts than the job has seeds");
    return whole && json_object_update_new(job, shard_spec(whole, shard)) == 0;
}

/* Says why any job did not succeed, and returns the exit status. */
static int judge_jobs(const ScratchService *scratch)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Snapshot) snapshot = snapshot_take(scratch->job_service.catalog.store, &error);
    int status = EXIT_SUCCESS;
    for (guint i = 0; !error && i < scratch->jobs->len; i++) {
        g_autoptr(json_t) job = jobs_get(snapshot, g_array_index(scratch->jobs, int64_t, i), &error);
        const char *cause = json_text_at(job, "error");
        if (job && job_state_of(job) != JOB_SUCCEEDED) {
            print_line(stderr, "dynpg: job %" JSON_INTEGER_FORMAT " %s%s%s", json_integer_at(job, "id"),
                       json_text_at(job, "state"), cause ? ": " : "", cause ? cause : "");
            status = EXIT_FAILURE;
        }
    }
    return error ? report(error) : status;
}

static bool show_results(const ScratchService *scratch, Notices *notices, const char *path, bool wants_json,
                         GError **error)
{
    bool has_chart = !wants_json && scratch->jobs->len <= CHART_MOST_JOBS;
    ComparisonQuestion question = {.jobs = &g_array_index(scratch->jobs, int64_t, 0),
                                   .count = scratch->jobs->len,
                                   .epsilon = NAN,
                                   .metric = DYNPG_GAP,
                                   .points = has_chart ? CHART_POINTS : 0,
                                   .axis = DYNPG_COLUMNS,
                                   .to = INFINITY};
    g_autoptr(json_t) comparison = comparison_make(scratch->job_service.catalog.store, &question, error);
    g_autofree char *name = g_filename_display_name(path);
    if (comparison && wants_json) {
        g_autoptr(json_t) document =
            json_pack("{ss sO}", "file", name, "results", json_object_get(comparison, "jobs"));
        display_json(document);
    } else if (comparison) {
        display_comparison(comparison);
        putchar('\n');
        chart_print(comparison);
        print_line(stdout, "Wrote %s", name);
    }
    notices_warn(notices, json_object_get(comparison, "jobs"), NULL);
    return comparison;
}

static void show_plans(const json_t *request, json_t *plans, bool wants_json)
{
    g_autoptr(json_t) document = json_pack("{sO}", "jobs", plans);
    if (wants_json)
        display_json(document);
    else
        dry_run_present(request, plans);
}

static int run(const RunOptions *given, json_t *request, Models *models)
{
    g_autoptr(GError) error = NULL;
    g_auto(ScratchService) scratch = {0};
    g_auto(NewFile) bundle = {0};
    const JobService *service = &scratch.job_service;
    g_autoptr(Notices) notices = notices_new();
    if (!scratch_service_open(&scratch, &given->settings, &error) ||
        (!given->is_dry_run && !output_open(&bundle, given->output, given->overwrites, &error)) ||
        !models_provide(models, request, add_mdp, &scratch.job_service, &error) ||
        (given->shard && !narrow(service, given->shard, request, &error)))
        return report_by_cause(error);
    g_autoptr(Batch) batch = batch_new(service, given->is_dry_run || dry_run_is_cheap(request));
    if (!batch_add_experiment(batch, request, true, &error))
        return report_by_cause(error);
    if (given->is_dry_run)
        show_plans(request, batch->plans, given->wants_json);
    else
        dry_run_mention_time(batch->plans);
    dry_run_warn(notices, batch->plans, NULL);
    if (given->is_dry_run)
        return EXIT_SUCCESS;
    /* A shard's own statistics would say little, and cost every task its time. */
    if (!scratch_service_run(&scratch, batch, &error) ||
        !bundle_write(&service->catalog, scratch.experiment, bundle.file, &error) || !publish(&bundle, &error) ||
        ((!given->shard || given->wants_json) &&
         !show_results(&scratch, notices, bundle.path, given->wants_json, &error)))
        return report(error);
    return judge_jobs(&scratch);
}

int run_command(int argc, char **argv)
{
    RunOptions given = {.settings.queue = MAX_BATCH_JOBS};
    g_autofree char *output = NULL;
    g_autoptr(Options) options = options_new((const GOptionEntry[]){
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &output, "The bundle. Default: bundle.npz.", "FILE"},
        FORCE_OPTION(&given.overwrites),
        DRY_RUN_OPTION(&given.is_dry_run),
        JSON_OPTION(&given.wants_json),
        {0}});
    options_add_fields(options, run_fields);
    job_options_add(options);
    if (!options_parse(options, &argc, &argv, "MDP...", summary))
        return EXIT_MISUSE;
    given.output = output ? output : "bundle.npz";
    g_autoptr(GError) error = NULL;
    g_autoptr(json_t) texts = options_texts(options, run_fields);
    bool is_read = argc > 1 ? fields_read_query(run_fields, texts, &given, &error) || fail_at(&error, "--")
                            : invalid(&error, "name an MDP, as in \"dynpg run taxi.json --algorithm dynpg\"");
    g_autoptr(json_t) request = is_read ? job_options_request(options, true, &error) : NULL;
    g_autoptr(Models) models = request ? models_read(options, argc - 1, argv + 1, false, &error) : NULL;
    int status =
        models && models_buffer_pipes(models, &error) ? run(&given, request, models) : report_by_cause(error);
    fflush(stdout);
    interrupt_obey();
    return status;
}
