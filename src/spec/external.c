/* The specs of jobs whose method runs elsewhere. */
#include <string.h>

#include "spec/kind.h"
#include "spec/validity.h"
#include "spec/warnings.h"
#include "store/abridged.h"
#include "support/json_out.h"

#define AT(member) offsetof(Spec, member)
#define CHOICES(...) \
    .choices = (const char *const[]) { __VA_ARGS__, NULL }

enum { MOST_PARAMS = 64, LONGEST_NAME_BYTES = 64 };

static const Field fields[] = {
    {"mdp", FIELD_COUNT, AT(values.mdp), "The model to run on.", 1, MAX_COUNT, .flags = FIELD_REQUIRED},
    {"algorithm", FIELD_CHOICE, AT(external.only_choice), "The method runs elsewhere, and its policies are posted.",
     CHOICES(EXTERNAL), .flags = FIELD_REQUIRED},
    {"method", FIELD_TEXT, AT(external.method), "The method's name.", .max = LONGEST_NAME_BYTES,
     .flags = FIELD_REQUIRED},
    {"params", FIELD_JSON, AT(external.params), "An object with its settings, by which jobs are compared.",
     .flags = FIELD_OPTIONAL},
    {"gradient", FIELD_CHOICE, AT(values.config.gradient), "Whether its curves go by steps, or by interactions.",
     CHOICES("exact", "sampled")},
    {"gamma", FIELD_NUMBER, AT(values.config.gamma),
     "The discount at which policies are scored. Default: the MDP's.", 0, 1, .fallback = NAN},
    {"epsilon", FIELD_NUMBER, AT(values.config.epsilon),
     "How near to optimal counts as success. Default: as for any job.", 0, 1e300,
     .flags = FIELD_ABOVE_MIN | FIELD_NULLABLE},
    {"horizon", FIELD_COUNT, AT(values.config.horizon),
     "Each policy is played for so many steps. Default: without end.", 1, 1e6, .flags = FIELD_OPTIONAL},
    {"seeds", FIELD_COUNT, AT(values.seeds), "The number of runs.", 1, 1e7, .fallback = 1},
    {"first_seed", FIELD_COUNT, AT(values.first_seed), "The seed of the first run; the others follow it.", 0,
     .max = 9e15},
    {"stop.steps", FIELD_COUNT, AT(values.config.stop.steps),
     "The steps that a run plans for. It only shows progress.", 1, MAX_COUNT, .flags = FIELD_OPTIONAL},
    {"stop.interactions", FIELD_COUNT, AT(values.config.stop.interactions),
     "The interactions that it plans for, likewise.", 1, MAX_COUNT, .flags = FIELD_OPTIONAL},
    {"trace.policy", FIELD_CHOICE, AT(values.config.trace.policy),
     "Whether the posted policies are those that the method would return, or those in training.",
     CHOICES("returned", "current")},
    {"trace.watch", FIELD_JSON, AT(values.watch), "Pairs [state, action] whose probabilities are traced.",
     .flags = FIELD_OPTIONAL},
    {"timeout", FIELD_NUMBER, AT(external.timeout),
     "After so many seconds without a post, the job shows as paused.", 1, 1e7, .fallback = 600},
    {"executor", FIELD_CHOICE, AT(external.only_choice), "The job's client computes it.", CHOICES(EXTERNAL)},
    {0},
};

static bool is_one_line(const char *text)
{
    while (*text && !g_unichar_iscntrl(g_utf8_get_char(text)))
        text = g_utf8_next_char(text);
    return !*text;
}

/* Each is a field of comparisons and sweeps, under the name params.NAME. */
static bool check_params(const json_t *params, GError **error)
{
    if (!json_is_object(params) || json_object_size(params) > MOST_PARAMS)
        return invalid(error, "must be an object of at most %d settings, such as {\"eta\": 0.5}", MOST_PARAMS);
    const char *name;
    json_t *value;
    json_object_foreach ((json_t *)params, name, value)
        if (!*name || strlen(name) > LONGEST_NAME_BYTES || strchr(name, '.') || !is_one_line(name))
            return invalid(error, "a name must be one line of 1 to %d bytes without a dot, not %s",
                           LONGEST_NAME_BYTES, label_name((Label){.text = name}).text);
    g_autofree char *text = json_to_text(params);
    return strlen(text) <= LONGEST_MEMBER_BYTES ||
           invalid(error, "they take %zu bytes, and the limit is %d; the job's notes have room for more",
                   strlen(text), LONGEST_MEMBER_BYTES);
}

static bool complete(const Catalog *catalog, Spec *spec, bool is_stored, GError **error)
{
    const ExternalValues *external = &spec->external;
    spec->executor = executor_named(EXTERNAL);
    if (!external->method[strspn(external->method, " ")] || !is_one_line(external->method))
        return invalid_field(error, "method", "must be a name of one line, such as \"my-pma\"");
    if (external->params && !check_params(external->params, error))
        return fail_in(error, "params");
    /* At γ = 1, only solving a model shows whether it is allowed. */
    g_autoptr(Lease) lease = NULL;
    return is_stored || !spec_is_undiscounted(spec) ||
           catalog_solution(catalog, spec->mdp, 1, 0, &spec_solving_host, &lease, error);
}

static Layout layout(const Spec *spec) { return layout_of_posted(&spec->values.config); }

/* Only the last policies are certain to come. Points are charged for as they do. */
static JobCost cost(const Spec *spec)
{
    double numbers = layout_start(&spec->layout, spec_mdp(spec), 0, POLICY_PARTS);
    return (JobCost){.disk_bytes = (double)spec->values.seeds * numbers * sizeof(double)};
}

static json_t *plan(const Spec *spec, const Budgets *budgets G_GNUC_UNUSED, size_t plans G_GNUC_UNUSED)
{
    return json_pack("{sn sn sn sn sn s{sn si sf}}", "epochs", "step_sizes", "steps", "batches", "total_steps",
                     "estimate", "seconds", "memory_bytes", 0, "storage_bytes", cost(spec).disk_bytes);
}

/* Nothing is known of the method. What remains is what policy iteration would be warned of: the scale of the gaps.
 */
static json_t *warnings(const Spec *spec, const DynpgGapScale *scale)
{
    Spec plain = {
        .values.config = {DYNPG_POLICY_ITERATION, .epsilon = spec->values.config.epsilon, .stop.epochs = 1},
        .mdp = spec->mdp};
    return scale ? spec_warnings(&plain, scale) : json_array();
}

static RunLimits limits(const Spec *spec G_GNUC_UNUSED) { return (RunLimits){{MAX_COUNT, MAX_COUNT, MAX_COUNT}}; }

const SpecKind external_kind = {fields,   "an external method's settings belong in params",
                                complete, validity_check_budgets,
                                layout,   cost,
                                plan,     warnings,
                                limits};
