/* The parts of answers that have an entry for each state of a span. */
#ifndef HTTP_BY_STATE_H
#define HTTP_BY_STATE_H

#include "formats/model.h"
#include "http/request.h"

/* The memory for a number by pair and two by state. */
double table_bytes(size_t pairs, size_t states);

/* Opens the answer with the head's members, the states and, unless it is NULL, their values. Takes the head. */
GString *open_answer(Request *request, json_t *head, const Model *model, Span span, const double *values);

/* A list for each state, of numbers that start at the span's first pair. */
void out_by_state(Request *request, GString *out, const DynpgMdp *mdp, Span span, const double *numbers);

void out_label_list(Request *request, GString *out, const char *name, const Labels *labels, Span span);

void out_actions(Request *request, GString *out, const Model *model, Span span);

/* The choices are counted within their states, and start at the span's first. */
void out_greedy(Request *request, GString *out, const Model *model, Span span, const uint32_t *choices);

#endif
