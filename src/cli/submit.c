#include <stdlib.h>

#include "cli/commands.h"
#include "cli/job_options.h"
#include "cli/terminal.h"
#include "cli/watch.h"

static const char summary[] =
    "Queues a job. MDP is a file, - for standard input, the id of a stored MDP, or a generator's name. A comma "
    "list as "
    "an option's value makes an experiment, with a job for each combination.\n"
    "Examples:\n"
    "  dynpg submit taxi.json --gamma 0.95 --algorithm dynpg,pg --gradient sampled --seeds 100 --watch\n"
    "  dynpg submit garnet --params states=50,seed=1 --algorithm dynpg --epsilon 1e-6\n"
    "  dynpg submit 4 --algorithm pg --schedule-kind constant --schedule-step-size 0.5,1,2\n"
    "  dynpg submit --spec job.json --seeds 1000 --json";

/* So that users see that it is their model. */
static void describe_upload(const json_t *mdp)
{
    print_line(stderr, "Stored mdp %.0f, read as %s: %.0f states, %.0f transitions, γ = %g",
               json_number_at(mdp, "id"), text_or_dash(mdp, "format"), json_number_at(mdp, "state_count"),
               json_number_at(mdp, "transition_count"), json_number_at(mdp, "gamma"));
    const json_t *remarks = json_object_get(mdp, "remarks");
    for (size_t i = 0; i < json_array_size(remarks); i++)
        if (json_is_string(json_array_get(remarks, i)))
            print_line(stderr, "  %s", json_string_value(json_array_get(remarks, i)));
}

/* Names the MDP in the request. If it is a new one, *uploaded is its document. */
static bool provide_mdp(Client *client, const char *argument, json_t *request, json_t **uploaded, GError **error)
{
    gint64 id = 0;
    if (!argument || g_ascii_string_to_signed(argument, 10, 1, INT64_MAX, &id, NULL)) {
        if (!argument && !job_request_first(request, "mdp"))
            return invalid(error, "name an MDP: a file, an id or a generator; see \"dynpg submit --help\"");
        if (!job_options_lack_mdp(client->options, error))
            return false;
    } else {
        g_autoptr(MdpInput) input = job_options_mdp(client->options, argument, request, error);
        if (!input ||
            !(*uploaded = client_upload(client, "/mdps", input->file, input->file_name, input->texts, error)))
            return false;
        id = json_integer_at(*uploaded, "id");
    }
    if (argument)
        job_request_set_mdp(request, id);
    return true;
}

static json_t *post(Client *client, const char *argument, json_t *request, GError **error)
{
    g_autoptr(json_t) uploaded = NULL;
    if (!provide_mdp(client, argument, request, &uploaded, error))
        return NULL;
    json_t *made =
        client_send(client, "POST", job_request_is_experiment(request) ? "/experiments" : "/jobs", request, error);
    if (uploaded && made) {
        describe_upload(uploaded);
    } else if (uploaded) {
        /* Or each try would leave a copy behind. */
        g_autoptr(GError) ignored = NULL;
        Subject mdp = subject_of(SUBJECT_MDP, json_integer_at(uploaded, "id"));
        json_decref(client_send(client, "DELETE", mdp.path, NULL, &ignored));
    }
    return made;
}

int submit_command(int argc, char **argv)
{
    gboolean watches = false, wants_experiment = false;
    g_autoptr(GError) error = NULL;
    g_autoptr(Client) client = client_new((GOptionEntry[]){
        {"watch", 'w', 0, G_OPTION_ARG_NONE, &watches, "Shows progress until the end, then the results."},
        {"experiment", 0, 0, G_OPTION_ARG_NONE, &wants_experiment,
         "Makes an experiment even of one job, so that it can be shared and bundled."},
        {0}});
    job_options_add(client->options);
    if (!client_parse(client, &argc, &argv, "MDP", summary))
        return EXIT_MISUSE;
    if (argc > 2)
        (void)invalid(&error, "name one MDP; \"%s\" is a second", argv[2]);
    g_autoptr(json_t) request = error ? NULL : job_options_request(client->options, wants_experiment, &error);
    g_autoptr(json_t) made = request ? post(client, argc > 1 ? argv[1] : NULL, request, &error) : NULL;
    if (!made)
        return report_by_cause(error);
    Subject subject = subject_of(job_request_is_experiment(request) ? SUBJECT_EXPERIMENT : SUBJECT_JOB,
                                 json_integer_at(made, "id"));
    if (watches)
        return watch(client, &subject, made, json_object_get(request, "sweep"));
    subject_announce(client, &subject, made);
    return EXIT_SUCCESS;
}
