#include "protocol/query.h"

#define AT(member) offsetof(Query, member)

/* clang-format off */
#define FILTER(orders) QUERY_PAGE, {"sort", FIELD_CHOICE, AT(filter.order), "A minus sorts downwards.", .choices = (orders)}, \
    {"owner", FIELD_TEXT, AT(filter.owner), "Only this user's.", .max = MAX_USER_BYTES}, \
    {"tag", FIELD_TEXT, AT(filter.tag), "Only those with this tag.", .max = 200}, \
    {"text", FIELD_TEXT, AT(filter.text), "Only those that show all of these words, in any case.", .max = 200}
#define JOB_FILTER FILTER(job_list_orders), QUERY_WHERE, \
    {"whole_specs", FIELD_FLAG, AT(wants_whole_specs), .help = "Omits no member of a spec, however long."}, \
    {"state", FIELD_CHOICE, AT(state), "Only jobs in this state.", .choices = job_state_names, .fallback = -1}, \
    {"algorithm", FIELD_CHOICE, AT(algorithm), "Only this algorithm's.", .choices = job_algorithm_names, .fallback = -1}, \
    {"mdp", FIELD_COUNT, AT(filter.mdp), "Only jobs on this MDP.", 1, .max = MAX_COUNT}

const Field no_query[] = {{0}};
const Field page_query[] = {QUERY_PAGE, {0}};
const Field list_query[] = {FILTER(list_orders), {0}};
const Field experiment_job_list_query[] = {JOB_FILTER, {0}};
const Field job_list_query[] = {
    JOB_FILTER,
    {"experiment", FIELD_COUNT, AT(filter.experiment), "Only this experiment's.", 1, .max = MAX_COUNT},
    {0},
};
const Field upload_query[] = {
    {"format", FIELD_CHOICE, AT(upload.format), "Default: by the file's marks.", .choices = readable_format_names},
    {"gamma", FIELD_NUMBER, AT(upload.gamma), "The discount, in place of the file's.", 0, 1, .fallback = NAN},
    {"name", FIELD_TEXT, AT(upload.name), "The MDP's name, in place of the file's.", .max = MAX_NAME_BYTES},
    {"initial", FIELD_TEXT, AT(upload.initial), "Where episodes start: a state, or JSON weights.", .max = 1e9},
    {"grid", FIELD_TEXT, AT(upload.grid), "ROWSxCOLUMNS, if the states are a grid's cells, row by row.", .max = 40},
    {"rename", FIELD_TEXT, AT(upload.rename), "FROM:TO,… for the file's columns, members or arrays; an empty TO drops one.", .max = 8000},
    {"axes", FIELD_TEXT, AT(upload.axes), "The order of a dense P's axes, such as state,action,next.", .max = 100},
    {"zero_rows", FIELD_CHOICE, AT(upload.zero_rows), "What an action whose probabilities are all 0 means.", .choices = zero_rows_names},
    {"estimate", FIELD_FLAG, AT(upload.estimates), "Each row is one observed step; probabilities are the frequencies."},
    {0},
};
/* clang-format on */
