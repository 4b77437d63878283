#include "spec/endless.h"

#include "dynpg/solve.h"

static bool refuse(const char *cause, GError **error)
{
    return invalid_field(error, "gamma",
                         "cannot be 1 for this MDP, because %s; give a discount below 1, or a horizon", cause);
}

static char *describe(const Model *model, DynpgEndless why)
{
    LabelName state = label_name(labels_at(&model->states, why.state));
    if (why.kind == DYNPG_CANNOT_END)
        return g_strdup_printf("no policy reaches an end from state %s", state.text);
    LabelName action = label_name(model_action(model, why.pair));
    if (why.kind == DYNPG_EARNS_FOR_EVER)
        return g_strdup_printf("in state %s, action %s has a positive mean reward and can be repeated for ever",
                               state.text, action.text);
    return g_strdup_printf("in state %s, action %s can be repeated for ever for nothing, which beats ending",
                           state.text, action.text);
}

bool refuse_endless(const Model *model, const DynpgHost *host, GError **error)
{
    DynpgEndless why;
    if (!engine_succeeded(dynpg_why_endless(&model->mdp, host, &why), error))
        return false;
    g_autofree char *cause = describe(model, why);
    return refuse(cause, error);
}

bool refuse_induction(const Model *model, uint32_t state, GError **error)
{
    return invalid_field(error, "algorithm",
                         "would never end at a gamma of 1: state %s can be kept for ever for nothing, and with a "
                         "finite look-ahead it pays to wait there and take a reward whose cost comes too late; use "
                         "pg, npg or policy_iteration, a discount below 1, or a horizon",
                         label_name(labels_at(&model->states, state)).text);
}

bool refuse_long_episodes(GError **error)
{
    return refuse("its episodes are too long for float64 to measure a policy", error);
}
