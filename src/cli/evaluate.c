/* The command that scores a policy in a file. */
#include <stdlib.h>

#include "cli/commands.h"
#include "cli/display.h"
#include "cli/quantities.h"
#include "cli/subject.h"
#include "cli/table.h"
#include "cli/terminal.h"

static const char summary[] =
    "Scores a policy exactly on a stored MDP. POLICY is a JSON file, or - for standard input, with "
    "\"probabilities\" by state and action, \"greedy\" with an action by state, or a \"sequence\" of "
    "probabilities by time. A job's exported policy will do.\n"
    "Examples:\n"
    "  dynpg evaluate 2 policy.json --gamma 1 --horizon 100\n"
    "  dynpg export 7 --part policy --format json -o - | dynpg evaluate 2 - --json | jq .values";

/* The server checks their values. */
static const Field problem_fields[] = {
    {"gamma", FIELD_NUMBER, .help = "The discount. Default: the MDP's."},
    {"horizon", FIELD_COUNT, .help = "Scores so many steps. Default: a sequence's length, or else no limit."},
    {0},
};

static json_t *evaluate(Client *client, const Subject *mdp, const char *file, GError **error)
{
    g_autoptr(json_t) policy = option_file(file, error);
    if (!policy || !(json_is_object(policy) ||
                     invalid(error, "%s: must hold an object with probabilities, greedy or sequence", file)))
        return NULL;
    g_autoptr(json_t) query = options_texts(client->options, problem_fields);
    size_t steps = json_array_size(json_member(policy, "sequence"));
    if (steps && !json_member(query, "horizon"))
        json_object_set_new(query, "horizon", json_sprintf("%zu", steps));
    g_autofree char *path = g_strconcat(mdp->path, "/evaluate", NULL);
    return client_post(client, path, query, policy, error);
}

static void print_score(const json_t *score)
{
    static const struct {
        const char *heading, *name;
        Quantity (*write)(const json_t *value);
    } columns[] = {
        {"value", "value", quantity_value},
        {"V*", "optimal_value", quantity_value},
        {"gap", "gap", quantity_gap},
        {"closed", "closed", quantity_share},
        {"gap in the worst state", "gap_max", quantity_gap},
    };
    g_autoptr(Table) table = table_new();
    for (size_t k = 0; k < G_N_ELEMENTS(columns); k++)
        table_add(table, "%s", columns[k].heading);
    table_start_row(table);
    for (size_t k = 0; k < G_N_ELEMENTS(columns); k++) {
        const json_t *number = json_member(score, columns[k].name);
        table_add(table, "%s", number ? columns[k].write(number).text : NO_VALUE);
    }
    table_print(table);
    const json_t *values = json_object_get(score, "values");
    size_t endless = 0;
    for (size_t s = 0; s < json_array_size(values); s++)
        endless += json_is_null(json_array_get(values, s));
    if (endless)
        print_line(stdout, "The policy has no value in %zu of %zu states: it does not end for sure from them.",
                   endless, json_array_size(values));
}

int evaluate_command(int argc, char **argv)
{
    g_autoptr(Client) client = client_new(NULL);
    g_autoptr(GError) error = NULL;
    gint64 id = 0;
    options_add_fields(client->options, problem_fields);
    if (!client_parse(client, &argc, &argv, "MDP POLICY", summary))
        return EXIT_MISUSE;
    if (argc != 3 || !g_ascii_string_to_signed(argv[1], 10, 1, INT64_MAX, &id, NULL))
        (void)invalid(&error, "name a stored MDP's id and a file, as in \"dynpg evaluate 2 policy.json\"");
    Subject mdp = subject_of(SUBJECT_MDP, id);
    g_autoptr(json_t) score = error ? NULL : evaluate(client, &mdp, argv[2], &error);
    if (!score)
        return report_by_cause(error);
    if (client->wants_json)
        display_json(score);
    else
        print_score(score);
    return EXIT_SUCCESS;
}
