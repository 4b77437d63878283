#include "formats/generators/generator.h"

static const Generator *const generators[] = {&committal_generator};

static const Generator *find_generator(const json_t *call, GError **error)
{
    const char *names[G_N_ELEMENTS(generators) + 1] = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(generators); i++)
        names[i] = generators[i]->name;
    const Field fields[] = {{"generator", FIELD_CHOICE, .choices = names, .flags = FIELD_REQUIRED}, {0}};
    g_autoptr(json_t) choice = json_pack("{sO?}", "generator", json_object_get(call, "generator"));
    unsigned index = 0;
    return fields_read(fields, choice, &index, error) ? generators[index] : NULL;
}

bool generator_read(const json_t *call, Draft *draft, GError **error)
{
    static const char *const members[] = {"generator", "params", "gamma", "name", NULL};
    const Generator *generator = json_check_members(call, members, error) ? find_generator(call, error) : NULL;
    if (!generator)
        return false;
    const json_t *given = json_member(call, "params");
    g_autofree void *params = g_malloc0(generator->params_size);
    if (given && !json_is_object(given))
        return invalid(error, "params: must be an object");
    if (!fields_read(generator->params, given, params, error))
        return fail_at(error, "params.");
    draft->gamma = generator->gamma;
    draft->name = g_strdup(generator->name);
    json_object_set_new(draft->facts, "generator", json_string(generator->name));
    json_object_set_new(draft->facts, "params", fields_write(generator->params, params));
    return draft_read_gamma(draft, call, "gamma", error) && draft_read_name(draft, call, error) &&
           generator->generate(params, draft, error);
}

json_t *generators_describe(void)
{
    json_t *list = json_array();
    for (size_t i = 0; i < G_N_ELEMENTS(generators); i++) {
        const Generator *generator = generators[i];
        json_array_append_new(list, json_pack("{ss ss sf so}", "name", generator->name, "description",
                                              generator->description, "gamma", generator->gamma, "params",
                                              fields_describe(generator->params)));
    }
    return list;
}
