/* Cassandra's .MDP and .POMDP files. A POMDP is read as its fully observed MDP. */
#include "formats/cassandra.h"

#include <float.h>
#include <string.h>

#include "formats/distribution.h"
#include "formats/format.h"
#include "formats/input.h"

/* Two of the keywords of the preamble, each at the start of a line. */
static bool fits(const Input *input)
{
    static const char *const keywords[] = {"discount", "values", "states", "actions"};
    unsigned found = 0;
    for (const char *line = input->source->head; *(line += strspn(line, " \t\r\n")); line += strcspn(line, "\r\n"))
        for (unsigned i = 0; i < G_N_ELEMENTS(keywords); i++) {
            size_t length = strlen(keywords[i]);
            if (g_ascii_strncasecmp(line, keywords[i], length) == 0 &&
                line[length + strspn(line + length, " \t")] == ':')
                found |= 1U << i;
        }
    return __builtin_popcount(found) >= 2;
}

static Label name_of(const Cassandra *file, int kind, uint32_t index)
{
    Labels names = label_set_view(file->names[kind]);
    return names.count ? labels_at(&names, index) : (Label){.number = index};
}

typedef struct {
    const Cassandra *file;
    Draft *draft;
    Builder *builder;
    GArray *nexts, *observations;
    double lookups;
    size_t steps;
    bool has_rescaled_observations;
} Building;

/* Σ_o O(a,s′,o)·R(a,s,s′,o) */
static bool find_reward(Building *building, Transition *transition, GError **error)
{
    const Cassandra *file = building->file;
    uint32_t index[] = {transition->action, transition->state, transition->next, ANY};
    if (!rules_distinguish(&file->rewards, 3)) {
        transition->reward = rules_value(&file->rewards, index);
        return true;
    }
    double total = 0, sum = 0;
    if (rules_fill_row(&file->observations, transition->action, transition->next) &&
        !builder_expect(building->builder, file->counts[OBSERVATIONS], error))
        return fail_at(error, "counted by observation, ");
    rules_row(&file->observations, transition->action, transition->next, file->counts[OBSERVATIONS],
              building->observations);
    if (!builder_expect(building->builder, building->lookups += building->observations->len, error))
        return fail_at(error, "counted by observation, ");
    for (guint i = 0; i < building->observations->len; i++) {
        if (!cost_go_on_at(building->steps++, error))
            return false;
        index[3] = g_array_index(building->observations, uint32_t, i);
        double chance =
            rules_value(&file->observations, (uint32_t[]){transition->action, transition->next, index[3], ANY});
        total += chance >= 0 ? chance : NAN;
        sum += chance == 0 ? 0 : chance * rules_value(&file->rewards, index);
    }
    transition->reward = sum / total;
    building->has_rescaled_observations |= fabs(total - 1) > 2 * DBL_EPSILON * building->observations->len;
    return fabs(total - 1) <= SUM_TOLERANCE ||
           invalid(error, "O: action %s, state %s: the observations' probabilities sum to %.10g, not 1",
                   label_name(name_of(file, ACTIONS, transition->action)).text,
                   label_name(name_of(file, STATES, transition->next)).text, total);
}

/* Of the rules that give the row in building->nexts a probability. */
static size_t first_line(const Building *building, uint32_t state, uint32_t action)
{
    uint32_t line = UINT32_MAX;
    for (guint i = 0; i < building->nexts->len && cost_go_on_at(i, NULL); i++) {
        uint32_t index[] = {action, state, g_array_index(building->nexts, uint32_t, i), ANY};
        const Rule *rule = rules_find(&building->file->transitions, index);
        line = rule && rule->value != 0 ? MIN(line, rule->line) : line;
    }
    return line;
}

static bool add_row(Building *building, uint32_t state, uint32_t action, GError **error)
{
    const Cassandra *file = building->file;
    bool is_empty = true;
    rules_row(&file->transitions, action, state, file->counts[STATES], building->nexts);
    builder_locate(building->builder, (Place){"line ", first_line(building, state, action), ""});
    for (guint i = 0; i < building->nexts->len; i++) {
        if (!cost_go_on_at(building->steps++, error))
            return false;
        Transition transition = {state, action, g_array_index(building->nexts, uint32_t, i)};
        transition.probability = rules_value(&file->transitions, (uint32_t[]){action, state, transition.next, ANY});
        if (transition.probability == 0)
            continue;
        if (!find_reward(building, &transition, error))
            return false;
        transition.reward *= file->are_costs ? -1 : 1;
        if (!draft_add(building->draft, transition, error))
            return false;
        is_empty = false;
    }
    if (!is_empty)
        return true;
    double reward = rules_value(&file->rewards, (uint32_t[]){action, state, state, ANY});
    return draft_add_zero_row(building->draft, state, action, file->are_costs ? -reward : reward, error) ||
           fail_at(error, "no T gives this any probability: ");
}

/* The columns of a row: all of them, or one for each rule, which are then sorted. */
static double row_bytes(const Rules *rules, uint32_t columns)
{
    return MAX(columns, 2.0 * rules->list->len) * sizeof(uint32_t);
}

static bool reserve(const Cassandra *file, Builder *builder, Claim *rows, GError **error)
{
    double states = file->counts[STATES], actions = file->counts[ACTIONS];
    ModelCounts counts = {states, actions, MIN(file->expansion, states * actions * states)};
    uint32_t observations = rules_distinguish(&file->rewards, 3) ? file->counts[OBSERVATIONS] : 0;
    return claim_memory(rows,
                        row_bytes(&file->transitions, file->counts[STATES]) +
                            row_bytes(&file->observations, observations),
                        error) &&
           builder_reserve(builder, counts, error);
}

static bool build(const Cassandra *file, Draft *draft, GError **error)
{
    Builder *builder = draft->builder;
    g_autoptr(GArray) nexts = g_array_new(false, false, sizeof(uint32_t));
    g_autoptr(GArray) observations = g_array_new(false, false, sizeof(uint32_t));
    Building building = {file, draft, builder, nexts, observations};
    g_auto(Claim) rows = {0};
    bool is_built = reserve(file, builder, &rows, error);
    for (uint32_t s = 0; is_built && s < file->counts[STATES]; s++)
        is_built = builder_declare_state(builder, name_of(file, STATES, s), error);
    for (uint32_t a = 0, index; is_built && a < file->counts[ACTIONS]; a++)
        is_built = builder_action(builder, name_of(file, ACTIONS, a), &index, error);
    for (uint32_t s = 0; s < file->counts[STATES]; s++)
        for (uint32_t a = 0; is_built && a < file->counts[ACTIONS]; a++)
            is_built = add_row(&building, s, a, error);
    if (building.has_rescaled_observations)
        draft_note(draft, "The probabilities of some observations were rescaled to sum to 1.");
    return is_built;
}

static bool read_cassandra(Input *input, Draft *draft, GError **error)
{
    const Source *source = input->source;
    Cassandra file = {.transitions = rules_new(), .observations = rules_new(), .rewards = rules_new()};
    Rules *tables[] = {&file.transitions, &file.observations, &file.rewards};
    fseek(source->file, source->start, SEEK_SET);
    bool is_read = cassandra_parse(source->file, &file, draft, error);
    for (size_t i = 0; is_read && i < G_N_ELEMENTS(tables); i++)
        is_read = rules_close(tables[i], error);
    is_read = is_read && build(&file, draft, error);
    if (file.counts[OBSERVATIONS])
        draft_note(draft, "This is a POMDP. It was read as its fully observed MDP, with rewards weighted by the "
                          "observations' probabilities.");
    draft->has_costs = file.are_costs;
    for (size_t i = 0; i < KINDS; i++) {
        rules_clear(tables[i]);
        label_set_free(file.names[i]);
    }
    return is_read;
}

const Format cassandra_format = {"cassandra", IN_TEXT, fits, NULL, read_cassandra};
