#include "http/by_state.h"

double table_bytes(size_t pairs, size_t states) { return (double)(pairs + 2 * states) * sizeof(double); }

void out_by_state(Request *request, GString *out, const DynpgMdp *mdp, Span span, const double *numbers)
{
    out_open(out, '[');
    for (uint32_t s = span.begin; s < span.end; s++) {
        out_open(out, '[');
        for (uint32_t pair = mdp->first_pair[s]; pair < mdp->first_pair[s + 1] && reply_spill(request, out); pair++)
            out_number(out, numbers[pair - mdp->first_pair[span.begin]]);
        out_close(out, ']');
        reply_spill(request, out);
    }
    out_close(out, ']');
}

void out_actions(Request *request, GString *out, const Model *model, Span span)
{
    out_key(out, "actions");
    out_open(out, '[');
    for (uint32_t s = span.begin; s < span.end; s++) {
        out_open(out, '[');
        for (uint32_t pair = model->mdp.first_pair[s]; pair < model->mdp.first_pair[s + 1]; pair++) {
            out_label(out, model_action(model, pair));
            reply_spill(request, out);
        }
        out_close(out, ']');
        reply_spill(request, out);
    }
    out_close(out, ']');
}

void out_greedy(Request *request, GString *out, const Model *model, Span span, const uint32_t *choices)
{
    out_key(out, "greedy");
    out_open(out, '[');
    for (uint32_t s = span.begin; s < span.end; s++) {
        if (model->mdp.action_count[s])
            out_label(out, model_action(model, model->mdp.first_pair[s] + choices[s - span.begin]));
        else
            out_null(out);
        reply_spill(request, out);
    }
    out_close(out, ']');
}

void out_label_list(Request *request, GString *out, const char *name, const Labels *labels, Span span)
{
    out_key(out, name);
    out_open(out, '[');
    for (uint32_t i = span.begin; i < span.end; i++) {
        out_label(out, labels_at(labels, i));
        reply_spill(request, out);
    }
    out_close(out, ']');
}

GString *open_answer(Request *request, json_t *head, const Model *model, Span span, const double *values)
{
    GString *out = g_string_new("{");
    json_object_set_new(head, "total", json_integer(model->mdp.state_count));
    out_members(out, head);
    json_decref(head);
    out_label_list(request, out, "states", &model->states, span);
    out_key(out, "values");
    if (!values) {
        out_null(out);
        return out;
    }
    out_open(out, '[');
    for (uint32_t s = span.begin; s < span.end; s++) {
        out_number(out, values[s - span.begin]);
        reply_spill(request, out);
    }
    out_close(out, ']');
    return out;
}
