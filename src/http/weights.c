/* The weights of a run's features, or of its network. */
#include <string.h>

#include "formats/npy_labels.h"
#include "http/by_state.h"
#include "http/routes.h"
#include "support/files.h"

typedef struct {
    const Layout *layout;
    const Model *model;
    const char *activation;
    const double *numbers;
} Weights;

static bool reply_members(Request *request, const NpyMember *members, size_t count, GError **error)
{
    double bytes = 0;
    for (size_t i = 0; i < count; i++)
        bytes += (double)(members[i].shape.size * members[i].item_size);
    g_autoptr(FILE) file = reply_scratch(request, bytes, error);
    return file && npz_write(members, count, file, error) && reply_file(request, "application/zip", file) &&
           reply_name(request, "weights", "npz");
}

static NpyMember numbers_member(const char *name, Shape shape, const double **next)
{
    return (NpyMember){name, "<f8", sizeof(double), shape, npy_fill_number, next};
}

static bool reply_features(Request *request, Weights weights, GError **error)
{
    size_t count = weights.layout->weight_count;
    if (request->query.format == AS_NPZ) {
        NpyMember member = numbers_member("weights", (Shape){1, {count}, count}, &weights.numbers);
        return reply_members(request, &member, 1, error);
    }
    if (request->query.format == AS_CSV) {
        GString *out = g_string_new("feature,weight");
        for (size_t i = 0; csv_end_row(request, out) && i < count; i++) {
            csv_number(out, (double)i);
            csv_number(out, weights.numbers[i]);
        }
        return reply_csv(request, "weights", out);
    }
    GString *out = g_string_new("{\"weights\":[");
    for (size_t i = 0; i < count && reply_spill(request, out); i++)
        out_number(out, weights.numbers[i]);
    return reply_json_text(request, g_string_append(out, "]}"));
}

typedef struct {
    const Labels *labels;
    uint32_t next;
} LabelCursor;

static void fill_label(void *context, void *item)
{
    LabelCursor *cursor = context;
    npy_put_label(cursor->labels, labels_at(cursor->labels, cursor->next++), item);
}

static void fill_true(void *context G_GNUC_UNUSED, void *item) { *(bool *)item = true; }

static bool reply_network_as_npz(Request *request, Weights weights, GError **error)
{
    const Labels *actions = &weights.model->actions;
    NpyType labels = npy_label_type(actions), text = npy_text_type(strlen(weights.activation));
    NpyMember members[2 * DYNPG_MAX_LAYERS + 3] = {
        {"activation", text.name, text.item_size, {.size = 1}, npy_fill_text, &weights.activation},
        {"actions",
         labels.name,
         labels.item_size,
         {1, {actions->count}, actions->count},
         fill_label,
         &(LabelCursor){actions}},
    };
    size_t count = 2;
    if (!weights.model->mdp.observations)
        members[count++] = (NpyMember){"one_hot", "|b1", sizeof(bool), {.size = 1}, fill_true};
    struct {
        char weights[24], bias[24];
    } names[DYNPG_MAX_LAYERS];
    for (uint32_t i = 0; i < weights.layout->layers; i++) {
        size_t inputs = weights.layout->layer_sizes[i], outputs = weights.layout->layer_sizes[i + 1];
        g_snprintf(names[i].weights, sizeof names[i].weights, "weights_%u", i);
        g_snprintf(names[i].bias, sizeof names[i].bias, "bias_%u", i);
        members[count++] =
            numbers_member(names[i].weights, (Shape){2, {inputs, outputs}, inputs * outputs}, &weights.numbers);
        members[count++] = numbers_member(names[i].bias, (Shape){1, {outputs}, outputs}, &weights.numbers);
    }
    return reply_members(request, members, count, error);
}

/* A bias has no input. */
static bool reply_network_as_csv(Request *request, Weights weights)
{
    const uint32_t *sizes = weights.layout->layer_sizes;
    GString *out = g_string_new("layer,input,output,weight\n");
    for (uint32_t layer = 0; layer < weights.layout->layers; layer++)
        for (uint32_t input = 0; input <= sizes[layer]; input++)
            for (uint32_t output = 0; output < sizes[layer + 1]; output++) {
                csv_number(out, layer);
                csv_number(out, input < sizes[layer] ? (double)input : NAN);
                if (layer + 1 < weights.layout->layers)
                    csv_number(out, output);
                else
                    csv_label(out, labels_at(&weights.model->actions, output));
                csv_number(out, *weights.numbers++);
                csv_end_row(request, out);
            }
    return reply_csv(request, "weights", out);
}

/* Returns where the next layer starts. */
static const double *out_layer(Request *request, GString *out, const double *numbers, size_t inputs, size_t outputs)
{
    out_open(out, '{');
    out_key(out, "weights");
    out_open(out, '[');
    for (size_t i = 0; i < inputs && reply_spill(request, out); i++)
        out_numbers(out, numbers + i * outputs, outputs);
    out_close(out, ']');
    out_key(out, "bias");
    out_numbers(out, numbers + inputs * outputs, outputs);
    out_close(out, '}');
    return numbers + (inputs + 1) * outputs;
}

static bool reply_network(Request *request, Weights weights, GError **error)
{
    if (request->query.format == AS_NPZ)
        return reply_network_as_npz(request, weights, error);
    if (request->query.format == AS_CSV)
        return reply_network_as_csv(request, weights);
    g_autoptr(json_t) head = json_pack("{ss so*}", "activation", weights.activation, "one_hot",
                                       weights.model->mdp.observations ? NULL : json_true());
    GString *out = g_string_new("{");
    out_members(out, head);
    out_label_list(request, out, "actions", &weights.model->actions, (Span){0, weights.model->actions.count});
    out_key(out, "layers");
    out_open(out, '[');
    const uint32_t *sizes = weights.layout->layer_sizes;
    for (uint32_t i = 0; i < weights.layout->layers; i++)
        weights.numbers = out_layer(request, out, weights.numbers, sizes[i], sizes[i + 1]);
    return reply_json_text(request, g_string_append(out, "]}"));
}

static bool check_has_weights(const StoredJob *job, GError **error)
{
    if (!stored_job_has_weights(job))
        return fail(error, PROBLEM_CONFLICT,
                    "the job has no features and no network, and so no weights; its table is at /policy");
    return job->layout.weight_count ||
           fail(error, PROBLEM_CONFLICT, "the job was stored before weights were kept; post its spec as a new job");
}

bool get_weights(Request *request, GError **error)
{
    g_auto(Results) results = {0};
    if (!results_open_with_mdp(request, &results, error) || !check_has_weights(results.job, error))
        return false;
    const Layout *layout = &results.job->layout;
    size_t count = layout->weight_count;
    g_autoptr(json_t) run = runs_get(results.snapshot, results.key, error);
    if (!run || !claim_memory(NULL, (double)count * sizeof(double), error))
        return false;
    double start = layout_start(layout, &results.mdp->model->mdp, json_number_at(run, "epochs"), PART_WEIGHTS);
    g_autofree double *numbers = g_new(double, count);
    if (!runs_read_policy(results.snapshot, results.key, (size_t)start, count, numbers, error))
        return false;
    Weights weights = {layout, results.mdp->model,
                       json_string_value(json_at_path(results.job->spec, "network.activation")), numbers};
    return layout->layers ? reply_network(request, weights, error) : reply_features(request, weights, error);
}
