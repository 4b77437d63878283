#include <string.h>

#include "formats/cassandra.h"
#include "formats/cells.h"
#include "formats/words.h"

static const char *const kind_names[KINDS] = {"actions", "states", "observations"};

typedef struct {
    Words words;
    Cassandra *file;
    Draft *draft;
    bool has_reset;
    size_t line; /* of the latest number, or else of its statement */
} Parser;

static const Word *word_of(const Parser *parser) { return &parser->words.word; }

static LabelName quoted(const Word *word)
{
    return word->text[0] ? label_name((Label){.text = word->text}) : (LabelName){"the end of the file"};
}

static bool is_state(const Parser *parser, const Word *word)
{
    const LabelSet *states = parser->file->names[STATES];
    return states && label_set_find(states, (Label){.text = word->text}) != NO_LABEL;
}

/* The grammar reserves only the small letters. Start is a name unless the rest of that statement follows it. */
static bool begins_start(const Parser *parser)
{
    const Word *word = word_of(parser);
    if (!word_is(word, "start"))
        return false;
    Word next = words_peek(&parser->words);
    return strcmp(word->text, "start") == 0 ||
           (next.has_colon && (word_is(&next, "include") || word_is(&next, "exclude"))) ||
           (words_peek_number(&parser->words) && !is_state(parser, word));
}

/* Lists end where the next statement begins. */
static bool list_goes_on(const Parser *parser)
{
    const Word *word = word_of(parser);
    return word->text[0] && !word->has_colon && !begins_start(parser);
}

static bool take_number(Parser *parser, double *number, GError **error)
{
    words_join_sign(&parser->words);
    parser->line = word_of(parser)->line;
    if (!word_as_number(word_of(parser), number) && !cell_infinity(word_of(parser)->text, number))
        return malformed(error, "a number should come here, not %s", quoted(word_of(parser)).text);
    words_advance(&parser->words);
    return true;
}

/* A name, a number or *. */
static bool take_index(Parser *parser, int kind, uint32_t *index, GError **error)
{
    const Word *word = word_of(parser);
    Label label = label_from_text(word->text);
    uint32_t count = MAX(parser->file->counts[kind], 1);
    *index = parser->file->names[kind] ? label_set_find(parser->file->names[kind], label) : NO_LABEL;

    if (*index == NO_LABEL && !label.text && label.number >= 0 && label.number < count) {
        Labels names = parser->file->names[kind] ? label_set_view(parser->file->names[kind]) : (Labels){0};
        if (names.count && !labels_at(&names, (uint32_t)label.number).text)
            return invalid(error, "the %s have numbers as names, and %s is not one of them", kind_names[kind],
                           word->text);
        *index = (uint32_t)label.number;
    }
    if (*index == NO_LABEL && !word_is(word, "*"))
        return invalid(error, "%s is not one of the %u %s", quoted(word).text, count, kind_names[kind]);
    *index = word_is(word, "*") ? ANY : *index;
    words_advance(&parser->words);
    return true;
}

static bool declare(Parser *parser, int kind, GError **error)
{
    if (parser->file->names[kind])
        return invalid(error, "the %s are declared twice", kind_names[kind]);
    LabelSet *names = parser->file->names[kind] = label_set_new();
    uint32_t index;
    for (; list_goes_on(parser); words_advance(&parser->words)) {
        Label label = label_from_text(word_of(parser)->text);
        if (label_set_find(names, label) != NO_LABEL)
            return invalid(error, "%s is listed twice", label_name(label).text);
        if (!label_set_intern(names, label, &index, error))
            return false;
    }
    Labels listed = label_set_view(names);
    bool is_count = listed.count == 1 && listed.text_size == 1;
    int64_t count = is_count ? listed.numbers[0] : listed.count;
    if (count < (kind != OBSERVATIONS) || count > DYNPG_MAX_STATES)
        return invalid(error, "the number of %s must be from 1 to %u", kind_names[kind], DYNPG_MAX_STATES);
    parser->file->counts[kind] = (uint32_t)count;
    if (is_count) {
        label_set_free(names);
        parser->file->names[kind] = label_set_new();
    }
    return builder_expect(parser->draft->builder,
                          MAX(parser->file->counts[STATES], 1.0) * MAX(parser->file->counts[ACTIONS], 1), error);
}

/* Uniform over the listed states, or over the others. */
static bool read_start_states(Parser *parser, bool includes, GError **error)
{
    uint32_t states = parser->file->counts[STATES];
    double *start = draft_new_start(parser->draft, states, error), total = 0;
    if (!start)
        return false;
    bool lists_all = false;
    while (list_goes_on(parser)) {
        uint32_t state;
        if (!take_index(parser, STATES, &state, error))
            return false;
        lists_all |= state == ANY;
        if (state != ANY)
            start[state] = 1;
    }
    for (uint32_t s = 0; s < states; s++) {
        start[s] = (lists_all || start[s] == 1) == includes;
        total += start[s];
    }
    for (uint32_t s = 0; s < states && total > 0; s++)
        start[s] /= total;
    return total > 0 || invalid(error, "no state is left to start in");
}

static bool read_start(Parser *parser, bool has_colon, GError **error)
{
    const Word *word = word_of(parser);
    double number;
    if (!parser->file->counts[STATES] || parser->draft->initial_by_position || parser->has_reset)
        return invalid(error, "start must come once, after the states and before any reset; it cannot be a name");
    bool is_uniform = strcmp(word->text, "uniform") == 0 || (word_is(word, "uniform") && !is_state(parser, word));
    if (!has_colon || is_uniform) {
        bool includes = word_is(word, "include");
        if (!has_colon && !includes && !word_is(word, "exclude"))
            return malformed(error, "start must be followed by a colon, include or exclude; it cannot be a name");
        words_advance(&parser->words);
        return read_start_states(parser, includes, error);
    }
    if (!is_state(parser, word))
        words_join_sign(&parser->words);
    if (!word_as_number(word, &number))
        return read_start_states(parser, true, error);

    /* One whole number is a state, and several numbers are probabilities. */
    if (!words_peek_number(&parser->words) && (parser->file->counts[STATES] > 1 || number != 1))
        return read_start_states(parser, true, error);
    double *start = draft_new_start(parser->draft, parser->file->counts[STATES], error);
    for (uint32_t s = 0; start && s < parser->file->counts[STATES]; s++)
        if (!take_number(parser, &start[s], error))
            return false;
    return start;
}

/* One statement of T, O or R: the indices that it names, and then the values for those that it leaves open. */
typedef struct {
    Rules *rules;
    int kinds[RULE_INDICES];
    size_t rank, named;
    uint32_t index[RULE_INDICES];
} Statement;

static bool add_rule(Parser *parser, const Statement *statement, double value, GError **error)
{
    if (!rules_add(statement->rules, statement->index, value, parser->line, error))
        return false;
    /* Clearing whole rows adds nothing, however many they are. */
    double entries = statement->rules == &parser->file->transitions && (value != 0 || statement->index[2] != ANY);
    for (size_t i = 0; i < statement->rank; i++)
        entries *= statement->index[i] == ANY ? parser->file->counts[statement->kinds[i]] : 1;
    parser->file->expansion += entries;
    return builder_expect(parser->draft->builder, MAX(parser->file->expansion, statement->rules->list->len), error);
}

static uint32_t extent_of(const Parser *parser, const Statement *statement, size_t place)
{
    return MAX(parser->file->counts[statement->kinds[place]], 1);
}

/* The numbers of a row or matrix, from this index on. */
static bool read_numbers(Parser *parser, Statement statement, size_t place, GError **error)
{
    double value;
    if (place == statement.rank)
        return take_number(parser, &value, error) &&
               ((value == 0 && statement.named < statement.rank) || add_rule(parser, &statement, value, error));
    for (statement.index[place] = 0; statement.index[place] < extent_of(parser, &statement, place);
         statement.index[place]++)
        if (!read_numbers(parser, statement, place + 1, error))
            return false;
    return true;
}

static bool read_keyword_values(Parser *parser, Statement statement, GError **error)
{
    const GArray *start = parser->draft->initial_by_position;
    uint32_t columns = extent_of(parser, &statement, 2);
    bool is_identity = word_is(word_of(parser), "identity"), is_reset = word_is(word_of(parser), "reset");
    if (is_identity ? statement.named != 1 || columns != extent_of(parser, &statement, 1)
                    : is_reset && statement.kinds[2] != STATES)
        return invalid(error, "%s has no meaning here", word_of(parser)->text);
    words_advance(&parser->words);
    parser->has_reset |= is_reset;
    if (!is_identity && !(is_reset && start))
        return add_rule(parser, &statement, 1.0 / columns, error);
    for (uint32_t column = 0; column < columns; column++) {
        double value = is_identity ? 1 : g_array_index(start, double, column);
        statement.index[1] = is_identity ? column : statement.index[1];
        statement.index[2] = column;
        if (!cost_go_on_at(column, error) || (value != 0 && !add_rule(parser, &statement, value, error)))
            return false;
    }
    return true;
}

/* Whether the next word is the statement's value, with a colon before it as POMDPFiles.jl writes it. */
static bool value_follows_colon(Parser *parser, const Statement *statement)
{
    bool is_reward = statement->rules == &parser->file->rewards;
    if (statement->named < 3 || (statement->named == 3 && is_reward && parser->file->counts[OBSERVATIONS]))
        return false;
    double value;
    words_join_sign(&parser->words);
    /* Without observations a reward may still have a fourth field, and then another number comes. */
    return word_as_number(word_of(parser), &value) && !words_peek_number(&parser->words);
}

static bool read_statement(Parser *parser, Statement statement, GError **error)
{
    const Cassandra *file = parser->file;
    bool is_reward = statement.rules == &file->rewards;
    if (!file->counts[STATES] || !file->counts[ACTIONS] ||
        (statement.kinds[2] == OBSERVATIONS && !file->counts[OBSERVATIONS]))
        return invalid(error, "the states, actions and observations must be declared first");
    memset(statement.index, 0xFF, sizeof statement.index);
    for (bool goes_on = true; goes_on && !value_follows_colon(parser, &statement); statement.named++) {
        goes_on = word_of(parser)->has_colon;
        if (statement.named == (is_reward ? 4 : 3))
            return malformed(error, "there are too many colons");
        if (!take_index(parser, statement.kinds[statement.named], &statement.index[statement.named], error))
            return false;
    }
    statement.rank = is_reward && file->counts[OBSERVATIONS] ? 4 : 3;
    /* Without observations, a fourth field says nothing. */
    statement.index[3] = statement.rank == 4 ? statement.index[3] : ANY;
    statement.named = MIN(statement.named, statement.rank);
    if (statement.named == statement.rank)
        return read_numbers(parser, statement, statement.named, error);

    double first;
    const Word *word = word_of(parser);
    if (!add_rule(parser, &statement, 0, error))
        return false;
    if (!is_reward && (word_is(word, "uniform") || word_is(word, "identity") || word_is(word, "reset")))
        return read_keyword_values(parser, statement, error);
    words_join_sign(&parser->words);
    /* "R: a : s : s' v" in a file with observations gives one value to all of them. */
    if (statement.named == 3 && extent_of(parser, &statement, 3) > 1 && word_as_number(word, &first) &&
        !words_peek_number(&parser->words))
        return take_number(parser, &first, error) && add_rule(parser, &statement, first, error);
    return read_numbers(parser, statement, statement.named, error);
}

static bool read_values(Parser *parser, GError **error)
{
    const Word *word = word_of(parser);
    parser->file->are_costs = word_is(word, "cost") || word_is(word, "costs");
    if (!parser->file->are_costs && !word_is(word, "reward") && !word_is(word, "rewards"))
        return invalid(error, "values must be reward or cost, not %s", quoted(word).text);
    words_advance(&parser->words);
    return true;
}

static bool read_next(Parser *parser, GError **error)
{
    Cassandra *file = parser->file;
    Word keyword = *word_of(parser);
    words_advance(&parser->words);
    if (word_is(&keyword, "start"))
        return read_start(parser, keyword.has_colon, error);
    if (!keyword.has_colon)
        return malformed(error, "%s is left over: a row or matrix before it is too long, or a colon is missing",
                         quoted(&keyword).text);
    if (word_is(&keyword, "T"))
        return read_statement(parser, (Statement){&file->transitions, {ACTIONS, STATES, STATES}}, error);
    if (word_is(&keyword, "O"))
        return read_statement(parser, (Statement){&file->observations, {ACTIONS, STATES, OBSERVATIONS}}, error);
    if (word_is(&keyword, "R"))
        return read_statement(parser, (Statement){&file->rewards, {ACTIONS, STATES, STATES, OBSERVATIONS}}, error);
    if (word_is(&keyword, "discount"))
        return take_number(parser, &parser->draft->gamma, error);
    if (word_is(&keyword, "values"))
        return read_values(parser, error);
    for (int kind = 0; kind < KINDS; kind++)
        if (word_is(&keyword, kind_names[kind]))
            return declare(parser, kind, error);
    return malformed(error, "%s is none of discount, values, states, actions, observations, start, T, O and R",
                     quoted(&keyword).text);
}

bool cassandra_parse(FILE *file, Cassandra *parsed, Draft *draft, GError **error)
{
    Parser parser = {.file = parsed, .draft = draft};
    words_start(&parser.words, file);
    while (word_of(&parser)->text[0]) {
        size_t line = parser.line = word_of(&parser)->line;
        if (!read_next(&parser, error))
            return fail_at(error, "line %zu: ", line);
    }
    if (!cost_go_on(error))
        return false;
    if (ferror(file))
        return fail_io(error, "read the upload");
    return (parsed->counts[STATES] && parsed->counts[ACTIONS]) ||
           invalid(error, "the file declares no states or no actions");
}
