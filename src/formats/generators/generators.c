#include <Random123/threefry.h>

#include "formats/format.h"
#include "formats/generators/generator.h"
#include "formats/members.h"

/* Each NAME is the NAME_generator of a file beside this one. */
/* clang-format off */
#define EACH_GENERATOR(X) \
    X(committal) X(lower_bound) X(garnet) X(gridworld) X(frozen_lake) X(cliff_walking) X(river_swim) X(chain) \
    X(combination_lock) X(forest) X(inventory) X(mountain_car) X(cart_pole)
/* clang-format on */

#define DECLARE(name) extern const Generator name##_generator;
#define ADDRESS(name) &name##_generator,

EACH_GENERATOR(DECLARE)
static const Generator *const generators[] = {EACH_GENERATOR(ADDRESS)};

bool maker_begin(Maker *maker, double states, double actions, const char *const *action_names, double transitions)
{
    Builder *builder = maker->draft->builder;
    if (!builder_expect(builder, transitions, &maker->error) ||
        !builder_reserve(builder, (ModelCounts){states, actions, transitions}, &maker->error) ||
        (states > 0 && !builder_count_states(builder, states, &maker->error)))
        return false;
    for (uint32_t a = 0, index; action_names && a < actions; a++)
        if (!builder_action(builder, (Label){.text = action_names[a]}, &index, &maker->error))
            return false;
    return action_names || builder_count_actions(builder, actions, &maker->error);
}

void maker_add(Maker *maker, Transition transition)
{
    if (!maker->error && transition.probability != 0)
        builder_add(maker->draft->builder, transition, &maker->error);
}

void maker_start_in(Maker *maker, uint32_t state)
{
    Draft *draft = maker->draft;
    if (!maker->error &&
        (draft->initial_by_position || draft_new_start(draft, builder_states(draft->builder).count, &maker->error)))
        g_array_index(draft->initial_by_position, double, state)++;
}

double maker_uniform(Maker *maker)
{
    threefry2x64_ctr_t counter = {{maker->draws++, 0}};
    threefry2x64_key_t key = {{maker->seed, 0}};
    threefry2x64_ctr_t words = threefry2x64(counter, key);
    return (double)(words.v[0] >> 11) * 0x1p-53;
}

static void share_starts(GArray *starts)
{
    double total = 0;
    for (guint s = 0; s < starts->len; s++)
        total += g_array_index(starts, double, s);
    for (guint s = 0; s < starts->len; s++)
        g_array_index(starts, double, s) /= total;
}

const Generator *generator_find(json_t *name, GError **error)
{
    const char *names[G_N_ELEMENTS(generators) + 1] = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(generators); i++)
        names[i] = generators[i]->name;
    const Field fields[] = {{"generator", FIELD_CHOICE, .choices = names, .flags = FIELD_REQUIRED}, {0}};
    g_autoptr(json_t) choice = json_pack("{sO?}", "generator", name);
    unsigned index = 0;
    return fields_read(fields, choice, &index, error) ? generators[index] : NULL;
}

static bool fits(const Input *input)
{
    return input_find(input, ROLE_GENERATOR) && input_nesting(input, ROLE_GENERATOR) == NESTING_SINGLE;
}

static bool read_call(Input *input, Draft *draft, GError **error)
{
    const RoleSet optional = HAS(ROLE_PARAMS) | HAS(ROLE_GAMMA) | HAS(ROLE_NAME) | HAS(ROLE_INITIAL);
    const Generator *generator = members_read(input, HAS(ROLE_GENERATOR), optional, draft, error)
                                     ? generator_find(input_json(input, ROLE_GENERATOR), error)
                                     : NULL;
    if (!generator)
        return false;
    const json_t *given = input_json(input, ROLE_PARAMS);
    g_autofree void *params = g_malloc0(generator->params_size);
    if (given && !json_is_object(given))
        return invalid_field(error, "params", "must be an object");
    if (!fields_read(generator->params, given, params, error))
        return fail_within(error, "params");
    /* The default is no discount of the caller's that another would override. */
    if (isnan(draft->gamma))
        draft->gamma = isnan(draft->asked_gamma) ? generator->gamma : draft->asked_gamma;
    draft->are_terminals_meant = true;
    draft->name = draft->name ? draft->name : g_strdup(generator->name);
    json_object_set_new(draft->facts, "generator", json_string(generator->name));
    json_object_set_new(draft->facts, "params", fields_write(generator->params, params));

    Maker maker = {draft, isnan(draft->asked_gamma) ? draft->gamma : draft->asked_gamma};
    generator->generate(params, &maker);
    if (draft->initial_by_position)
        share_starts(draft->initial_by_position);
    if (maker.error)
        g_propagate_error(error, maker.error);
    return !maker.error;
}

const Format generator_format = {"generator", IN_JSON, fits, NULL, read_call};

void generator_facts_copy(const json_t *from, json_t *to)
{
    const Generator *generator = generator_find(json_member(from, "generator"), NULL);
    g_autofree void *params = generator ? g_malloc0(generator->params_size + 1) : NULL;
    if (!generator || !fields_read(generator->params, json_member(from, "params"), params, NULL))
        return;
    json_object_set_new(to, "generator", json_string(generator->name));
    json_object_set_new(to, "params", fields_write(generator->params, params));
}

json_t *generators_describe(void)
{
    json_t *list = json_array();
    for (size_t i = 0; i < G_N_ELEMENTS(generators); i++) {
        const Generator *generator = generators[i];
        g_autofree char *title = name_in_words(generator->name);
        json_array_append_new(list, json_pack("{ss ss ss sf so}", "name", generator->name, "title", title,
                                              "description", generator->description, "gamma", generator->gamma,
                                              "params", fields_describe(generator->params)));
    }
    return list;
}
