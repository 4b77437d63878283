#include "formats/upload.h"

#include <string.h>

#include "formats/distribution.h"
#include "formats/json_values.h"
#include "formats/members.h"
#include "formats/state_order.h"
#include "formats/terminals.h"
#include "support/json_in.h"
#include "support/number.h"

enum { LISTED_STATES = 10 };

static bool check_options(const UploadOptions *options, const Format *format, GError **error)
{
    if (options->estimates && !(format->traits & CAN_ESTIMATE))
        return invalid_field(error, "estimate", "needs a row for each observed step, and the file is %s",
                             format->name);
    if (options->axes && !(format->traits & HAS_AXES))
        return invalid_field(error, "axes", "only a dense array P has them, and the file is %s", format->name);
    return true;
}

static bool read_draft(FILE *file, const UploadOptions *options, Draft *draft, GError **error)
{
    g_autoptr(Input) input = input_open(file, options->scratch_folder, options->rename, options->refusal, error);
    const Format *format = input ? format_to_read(options->format, input, error) : NULL;
    return format && json_object_set_new(draft->facts, "format", json_string(format->name)) == 0 &&
           check_options(options, format, error) && format->read(input, draft, error) &&
           renaming_check_used(&input->renaming, error) && members_compare(input, draft, error) &&
           draft_finish_transitions(draft, error);
}

/* A distribution, or one state. A list is one of probabilities, unless it is a state's tuple. */
static double *initial_from_json(const json_t *given, const Labels *states, GError **error)
{
    TupleText tuple;
    Label state;
    if (!json_as_label(given, &tuple, &state, NULL))
        return weights_read(given, states, 0, error);
    if (json_is_array(given) && !labels_contain(states, state)) {
        /* R's jsonlite writes a single label as a list of one. */
        const json_t *only = json_array_size(given) == 1 ? json_array_get(given, 0) : NULL;
        return json_is_string(only) ? initial_from_json(only, states, error)
                                    : weights_read(given, states, 0, error);
    }
    g_autoptr(json_t) certain = json_pack("{si}", state.text ? state.text : integer_text(state.number).text, 1);
    return weights_read(certain, states, 0, error);
}

static double *initial_from_text(const char *text, const Labels *states, GError **error)
{
    bool is_state = labels_contain(states, (Label){.text = text});
    g_autoptr(json_t) given = is_state ? NULL : json_loads(text, JSON_REJECT_DUPLICATES, NULL);
    if (!given)
        given = json_pack("{si}", text, 1);
    return initial_from_json(given, states, error);
}

static double *initial_by_position(const GArray *given, uint32_t states, GError **error)
{
    if (given->len != states) {
        (void)invalid(error, "has %u entries for %u states", given->len, states);
        return NULL;
    }
    for (guint s = 0; s < states; s++)
        if (!(g_array_index(given, double, s) >= 0)) {
            (void)invalid(error, "entry %u is %g, which is no probability", s, g_array_index(given, double, s));
            return NULL;
        }
    return g_memdup2(given->data, states * sizeof(double));
}

static double *uniform_initial(const DynpgMdp *mdp, const double *copies)
{
    double *initial = g_new(double, mdp->state_count), living = 0;
    for (uint32_t s = 0; s < mdp->state_count; s++)
        living += initial[s] = mdp->first_pair[s + 1] == mdp->first_pair[s] ? 0 : copies ? copies[s] : 1;
    for (uint32_t s = 0; s < mdp->state_count; s++)
        initial[s] /= living;
    return initial;
}

/* Leaves NULL if every state stands for itself alone. */
static bool read_copies(const json_t *given, const Labels *states, double **copies, GError **error)
{
    g_autofree double *counts = given ? weights_read(given, states, 1, error) : NULL;
    bool is_lumped = false;
    for (uint32_t s = 0; counts && s < states->count; s++) {
        if (!(counts[s] >= 1 && counts[s] <= 0x1p53 && counts[s] == floor(counts[s])))
            return invalid(error, "state %s needs a whole number from 1 on, not %g",
                           label_name(labels_at(states, s)).text, counts[s]);
        is_lumped |= counts[s] > 1;
    }
    bool is_read = counts || !given;
    *copies = is_lumped ? g_steal_pointer(&counts) : NULL;
    return is_read;
}

/* With the decimals that show how it differs from 1. */
static NumberText sum_text(double sum)
{
    NumberText text = {0};
    int digits = CLAMP(3 - (int)floor(log10(fabs(sum - 1))), 10, 17);
    text.length = (size_t)g_snprintf(text.text, sizeof text.text, "%.*g", digits, sum);
    return text;
}

static bool normalise_start(Draft *draft, double *initial, uint32_t states, GError **error)
{
    double sum;
    SumCheck check = weights_normalise(initial, states, &sum);
    if (check == SUM_RESCALED)
        draft_note(draft, "The probabilities of the start sum to %s, and were rescaled to 1.", sum_text(sum).text);
    return check != SUM_IS_WRONG || distribution_check(initial, states, error);
}

static GBytes *make_start(Draft *draft, const UploadOptions *options, GBytes *transitions, Claim *claim,
                          GError **error)
{
    Model view;
    model_lay_out(&view, g_bytes_get_data(transitions, NULL), (char *)g_bytes_get_data(transitions, NULL));
    uint32_t states = view.mdp.state_count;
    /* The copies are there twice at the end. */
    if (!claim_memory(claim, (draft->copies ? 3.0 : 1.0) * states * sizeof(double), error))
        return NULL;
    g_autofree double *copies = NULL;
    if (!read_copies(draft->copies, &view.states, &copies, error)) {
        (void)fail_in(error, "copies");
        return NULL;
    }
    g_autofree double *initial = options->initial ? initial_from_text(options->initial, &view.states, error)
                                 : draft->initial ? initial_from_json(draft->initial, &view.states, error)
                                 : draft->initial_by_position
                                     ? initial_by_position(draft->initial_by_position, states, error)
                                     : uniform_initial(&view.mdp, copies);
    if (!initial || !normalise_start(draft, initial, states, error)) {
        (void)fail_in(error, "initial");
        return NULL;
    }
    size_t size = states * sizeof(double);
    char *start = g_realloc(g_steal_pointer(&initial), copies ? 2 * size : size);
    if (copies)
        memcpy(start + size, copies, size);
    return g_bytes_new_take(start, copies ? 2 * size : size);
}

static bool check_gamma(double gamma, GError **error)
{
    if (isnan(gamma))
        return invalid_field(error, "gamma",
                             "the model has no discount; give one, for example with ?gamma=0.95. For the average "
                             "reward, take one near 1 and multiply the values by 1 - gamma");
    return (gamma >= 0 && gamma <= 1) ||
           invalid_field(error, "gamma", "must be from 0 to 1, not %s", number_text(gamma).text);
}

static void note_changes(Draft *draft, const Rescaled *rescaled, double gamma)
{
    if (rescaled->count == 1)
        draft_note(draft, "The probabilities of state %s, action %s sum to %s, and were rescaled to 1.",
                   rescaled->state.text, rescaled->action.text, sum_text(rescaled->sum).text);
    if (rescaled->count > 1)
        draft_note(
            draft,
            "The probabilities of %u actions were rescaled to sum to 1. The farthest sum is %s, at state %s, "
            "action %s.",
            rescaled->count, sum_text(rescaled->sum).text, rescaled->state.text, rescaled->action.text);
    if (!isnan(draft->gamma) && draft->gamma != gamma)
        draft_note(draft, "The discount is the given gamma of %s, which overrides the file's %s.",
                   number_text(gamma).text, number_text(draft->gamma).text);
}

/* Enough for users to see that it is their model. */
static void describe(json_t *facts, const Model *model, bool has_own_start)
{
    const DynpgMdp *mdp = &model->mdp;
    json_t *terminal = json_array(), *starting = json_array();
    uint32_t starts = 0;
    for (uint32_t s = 0; s < mdp->state_count; s++) {
        if (!mdp->action_count[s] && json_array_size(terminal) < LISTED_STATES)
            json_array_append_new(terminal, label_to_json(labels_at(&model->states, s)));
        if (mdp->initial[s] > 0 && starts++ < LISTED_STATES)
            json_array_append_new(starting, label_to_json(labels_at(&model->states, s)));
    }
    json_object_update_new(facts, json_pack("{si si si si si so s{ss si so}}", "state_count", mdp->state_count,
                                            "action_count", model->actions.count, "pair_count", mdp->pair_count,
                                            "transition_count", mdp->transition_count, "terminal_count",
                                            mdp->terminal_count, "terminal_states", terminal, "initial", "source",
                                            has_own_start ? "given" : "uniform", "state_count", starts, "states",
                                            starting));
    if (mdp->observations)
        json_object_set_new(facts, "observation_size", json_integer(mdp->observation_size));
    if (model->observation_names)
        json_object_set_new(facts, "observation_names", model_observation_names(model));
}

static bool take_digest(GBytes *bytes, Digest *digest, GError **error)
{
    enum { BLOCK_BYTES = 1 << 20 };
    size_t size;
    const char *data = g_bytes_get_data(bytes, &size);
    Digester digester;
    digester_start(&digester);
    for (size_t done = 0; done < size; done += BLOCK_BYTES) {
        if (!cost_go_on(error))
            return false;
        digester_add(&digester, data + done, MIN(size - done, BLOCK_BYTES));
    }
    *digest = digester_finish(&digester);
    return true;
}

static bool settle_observations(Draft *draft, GError **error)
{
    Observations *observations = &draft->observations;
    Labels states = builder_states(draft->builder);
    uint32_t columns = (uint32_t)json_integer_at(json_object_get(draft->facts, "grid"), "columns");
    if (observations_are_by_position(observations) && states.text_size > 1 &&
        !builder_has_listed_states(draft->builder))
        draft_note(draft,
                   "The file does not list its states, so the observations go by their first rows, from %s to %s.",
                   label_name(labels_at(&states, 0)).text, label_name(labels_at(&states, states.count - 1)).text);
    if (columns && !observations_exist(observations))
        return observations_of_grid(observations, states.count, columns, error);
    if (!observations_settle(observations, &states, error))
        return false;
    if (observations_drop_stray_names(observations))
        draft_note(draft,
                   "observation_names was left out, since it does not have a name for each of an observation's %u "
                   "numbers.",
                   observations->size);
    return true;
}

static bool complete(Upload *upload, Draft *draft, const UploadOptions *options, GError **error)
{
    if (!order_states(draft->builder, error) || (!draft->are_terminals_meant && !terminals_check(draft, error)) ||
        (options->grid && !order_states_as_grid(draft, options->grid, options->initial, error)) ||
        !settle_observations(draft, error))
        return false;
    Rescaled rescaled;
    g_autoptr(GBytes) transitions = builder_finish(draft->builder, &draft->observations, &rescaled, error);
    g_autoptr(GBytes) start = transitions && check_gamma(upload->gamma, error)
                                  ? make_start(draft, options, transitions, &upload->claim, error)
                                  : NULL;
    upload->model = start ? model_open(transitions, start, error) : NULL;
    if (!upload->model || !take_digest(transitions, &upload->digest, error))
        return false;
    note_changes(draft, &rescaled, upload->gamma);
    g_autoptr(GBytes) digest = g_bytes_new(upload->digest.text, strlen(upload->digest.text));
    upload->facts = json_object();
    describe(upload->facts, upload->model, options->initial || draft->initial || draft->initial_by_position);
    json_object_set_new(upload->facts, "rescaled_count", json_integer(rescaled.count));
    json_object_update(upload->facts, draft->facts);
    json_object_set_new(upload->facts, "hash", json_string(digest_of(digest, start).text));
    return true;
}

/* What the draft holds is given back before the model is claimed. */
static bool make_model(Upload *upload, FILE *file, const UploadOptions *options, GError **error)
{
    g_auto(Draft) draft = {
        .builder = builder_new(options->most_transitions ? options->most_transitions : DYNPG_MAX_TRANSITIONS),
        .gamma = NAN,
        .asked_gamma = options->gamma,
        .axes = options->axes,
        .is_log = options->estimates,
        .are_terminals_meant = options->are_terminals_meant,
        .facts = json_pack("{sn s[] sn}", "format", "remarks", "grid"),
        .availability.zero_rows = options->zero_rows,
    };
    if (!read_draft(file, options, &draft, error))
        return false;
    upload->gamma = isnan(options->gamma) ? draft.gamma : options->gamma;
    upload->name = g_strdup(options->name ? options->name : draft.name ? draft.name : options->file_name);
    return complete(upload, &draft, options, error);
}

Upload *upload_read(FILE *file, const UploadOptions *options, GError **error)
{
    g_autoptr(Upload) upload = g_new0(Upload, 1);
    bool is_read = make_model(upload, file, options, error) &&
                   claim_memory(&upload->claim, (double)model_size(upload->model), error);
    return is_read ? g_steal_pointer(&upload) : NULL;
}

void upload_free(Upload *upload)
{
    if (!upload)
        return;
    model_free(upload->model);
    claim_clear(&upload->claim);
    g_free(upload->name);
    json_decref(upload->facts);
    g_free(upload);
}
