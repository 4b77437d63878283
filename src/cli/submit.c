#include "cli/submit.h"

#include <stdlib.h>

#include "cli/commands.h"
#include "cli/dry_run.h"
#include "cli/job_options.h"
#include "cli/terminal.h"
#include "cli/watch.h"

static const char summary[] =
    "Queues a job. " MODELS_HELP " A number is the id of a stored MDP. " JOB_OPTIONS_HELP "\n"
    "Examples:\n"
    "  dynpg submit taxi.json --gamma 0.95 --algorithm dynpg,pg --gradient sampled --seeds 100 --watch\n"
    "  dynpg submit garnet --params states=50,seed=1 --algorithm dynpg --epsilon 1e-6\n"
    "  dynpg submit 4 --algorithm pg --schedule-kind constant --schedule-step-size 0.5,1,2\n"
    "  dynpg submit garnet:states=20,seed=1..50 chain:states=10,20,40 --algorithm dynpg --gamma linear:0.5:0.9:3\n"
    "  dynpg submit 4 --algorithm pg --optimizer adam --schedule list --schedule-step-sizes 0.5,0.2,0.1\n"
    "  dynpg submit 4 --algorithm npg --features features.json --init-weights weights.json\n"
    "  dynpg submit cart_pole --params bins=11 --algorithm dynac,ppo --gradient sampled --network-hidden 32,32\n"
    "  dynpg submit taxi.json --gamma 0.99 --algorithm dynpg --gradient sampled --seeds 1000 --dry-run\n"
    "  dynpg submit --spec job.json --seeds 1000 --json";

typedef struct {
    Client *client;
    json_t *mdps; /* the documents of those that were stored */
} Uploads;

static int64_t upload(void *context, MdpInput *input, GError **error)
{
    Uploads *uploads = context;
    json_t *mdp = client_upload(uploads->client, "/mdps", input->file, input->file_name, input->texts, error);
    if (!mdp)
        return 0;
    describe_mdp("Read", mdp, json_number_at(mdp, "gamma"));
    json_array_append_new(uploads->mdps, mdp);
    return json_integer_at(mdp, "id");
}

static json_t *post(Client *client, const json_t *request, bool is_dry_run, GError **error)
{
    g_autofree char *path = g_strconcat(job_request_is_experiment(request) ? "/experiments" : "/jobs",
                                        is_dry_run ? "?dry_run=true" : "", NULL);
    return client_send(client, "POST", path, request, error);
}

static Subject subject_made(const json_t *request, const json_t *made)
{
    return subject_of(job_request_is_experiment(request) ? SUBJECT_EXPERIMENT : SUBJECT_JOB,
                      json_integer_at(made, "id"));
}

static json_t *plans_in(json_t *answer)
{
    return json_member(answer, "jobs") ? json_incref(json_member(answer, "jobs")) : json_pack("[O]", answer);
}

static bool rehearse(Client *client, const json_t *request, GError **error)
{
    g_autoptr(json_t) answer = post(client, request, true, error);
    if (!answer)
        return false;
    g_autoptr(json_t) plans = plans_in(answer);
    if (client->wants_json)
        display_json(answer);
    else
        dry_run_present(request, plans);
    dry_run_warn(client->notices, plans, NULL);
    return true;
}

static json_t *queue(Client *client, const json_t *request, GError **error)
{
    g_autoptr(json_t) answer = dry_run_is_cheap(request) ? post(client, request, true, error) : NULL;
    if (*error)
        return NULL;
    g_autoptr(json_t) plans = answer ? plans_in(answer) : NULL;
    dry_run_mention_time(plans);
    json_t *made = post(client, request, false, error);
    if (!made)
        return NULL;
    Subject subject = subject_made(request, made);
    if (subject.kind == SUBJECT_JOB)
        subject_warn(client, made, NULL, NULL);
    else if (plans)
        dry_run_warn(client->notices, plans, json_object_get(made, "jobs"));
    else
        subject_warn_of_jobs(client, &subject);
    return made;
}

/* Or each try would leave a copy behind. */
static void take_back(Client *client, const Subject *mdp)
{
    g_autoptr(GError) failure = NULL;
    json_decref(client_send(client, "DELETE", mdp->path, NULL, &failure));
    if (failure)
        print_line(stderr, "dynpg: %s stays stored: %s", mdp->name, failure->message);
}

json_t *submit(Client *client, Models *models, json_t *request, bool is_dry_run, GError **error)
{
    g_autoptr(json_t) uploaded = json_array();
    json_t *made = NULL;
    bool has_models =
        models_provide(models, request, upload, &(Uploads){client, uploaded}, error) &&
        (job_request_first(request, "mdp") ||
         invalid(error, "name an MDP: a file, an id or a generator; see \"%s --help\"", g_get_prgname()));
    if (has_models && is_dry_run)
        rehearse(client, request, error);
    else if (has_models)
        made = queue(client, request, error);
    for (size_t i = 0; i < json_array_size(uploaded); i++) {
        Subject mdp = subject_of(SUBJECT_MDP, json_integer_at(json_array_get(uploaded, i), "id"));
        if (made)
            print_line(stderr, "Stored %s", mdp.name);
        else
            take_back(client, &mdp);
    }
    return made;
}

/* All work is queued for a moment. Only what is still queued after that has something to wait for. */
static void announce(Client *client, const Subject *subject, json_t *made)
{
    g_autofree char *path = g_strconcat(subject->path, "?wait=0.2", NULL);
    g_autoptr(GError) ignored = NULL;
    bool looks_again = !client->wants_json && g_strcmp0(json_text_at(made, "state"), "queued") == 0;
    g_autoptr(json_t) later = looks_again ? client_get(client, path, NULL, &ignored) : NULL;
    subject_announce(client, subject, later ? later : made);
    subject_explain_waiting(client, subject, later, NULL);
}

int submit_command(int argc, char **argv)
{
    gboolean watches = false, wants_experiment = false, is_dry_run = false;
    g_autoptr(GError) error = NULL;
    g_autoptr(Client) client =
        client_new((GOptionEntry[]){WATCH_OPTION(&watches),
                                    {"experiment", 0, 0, G_OPTION_ARG_NONE, &wants_experiment,
                                     "Makes an experiment even of one job, so that it can be shared and bundled."},
                                    DRY_RUN_OPTION(&is_dry_run),
                                    {0}});
    job_options_add(client->options);
    if (!client_parse(client, &argc, &argv, "MDP...", summary))
        return EXIT_MISUSE;
    g_autoptr(Models) models = models_read(client->options, argc - 1, argv + 1, true, &error);
    g_autoptr(json_t) request =
        models ? job_options_request(client->options, wants_experiment || models_make_sweep(models), &error) : NULL;
    g_autoptr(json_t) made = request ? submit(client, models, request, is_dry_run, &error) : NULL;
    if (!made)
        return error ? report_by_cause(error) : EXIT_SUCCESS;
    Subject subject = subject_made(request, made);
    if (watches)
        return watch(client, &subject, made);
    announce(client, &subject, made);
    return EXIT_SUCCESS;
}
