/* What a reader or a generator leaves behind. */
#ifndef FORMATS_DRAFT_H
#define FORMATS_DRAFT_H

#include "formats/availability.h"
#include "formats/builder.h"
#include "formats/tally.h"
#include "support/cost.h"

enum { MAX_NAME_BYTES = 200 };

typedef struct {
    Builder *builder;
    double gamma;       /* NAN if the file has none */
    double asked_gamma; /* what overrides it, or NAN */
    const char *axes;   /* of a dense P, as the user gave them; or NULL */
    bool is_log;        /* the user says that each row is one observed step */
    char *name;
    json_t *initial;             /* a state, or as weights_read takes it */
    GArray *initial_by_position; /* of double, instead; without either, the start is uniform */
    json_t *copies;              /* as weights_read takes it, or NULL */
    bool are_terminals_meant;    /* even those that are not declared */
    bool has_terminal_list;      /* whose states may have transitions that do nothing */
    bool has_costs;
    size_t truncated_count, truncated_ends; /* a log's steps that met a time limit, and those also terminated */
    json_t *facts;                          /* an object: what else the user should hear about the model */
    OutcomeTally *tally;                    /* NULL unless the transitions have counts in place of probabilities */
    Availability availability;
    Observations observations;
    Claim start_claim;
} Draft;

void draft_clear(Draft *draft);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Draft, draft_clear)

/* builder_add for a file's transitions, which may be counted, or of actions that are not available. */
bool draft_add(Draft *draft, Transition transition, GError **error);

/* For an action to which the file gives no probability at all. */
bool draft_add_zero_row(Draft *draft, uint32_t state, uint32_t action, double reward, GError **error);

/* Once all transitions are added: leaves the builder with those of the model, and says what became of the file's.
 */
bool draft_finish_transitions(Draft *draft, GError **error);

/* Makes initial_by_position, of so many zeros, and returns them. */
double *draft_new_start(Draft *draft, size_t count, GError **error);

/* Tells the user something about how the file was understood, in whole sentences. */
void draft_note(Draft *draft, const char *format, ...) G_GNUC_PRINTF(2, 3);

#endif
