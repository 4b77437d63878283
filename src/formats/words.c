#include "formats/words.h"

#include <stdlib.h>
#include <string.h>

#include "support/cost.h"

static void take_turn(Words *words)
{
    if (!cost_go_on_at(words->turns++, NULL))
        words->ahead = EOF;
}

static inline void step(Words *words)
{
    int passed = words->ahead;
    words->ahead = getc_unlocked(words->file);
    if (passed == '\n' || (passed == '\r' && words->ahead != '\n')) {
        words->line++;
        take_turn(words);
    }
}

static void skip_blanks(Words *words)
{
    for (bool in_comment = false; words->ahead != EOF; step(words)) {
        in_comment = words->ahead == '#' || (in_comment && words->ahead != '\n' && words->ahead != '\r');
        if (!in_comment && !g_ascii_isspace(words->ahead))
            return;
    }
}

void words_start(Words *words, FILE *file)
{
    *words = (Words){file, 1, ' '};
    skip_blanks(words);
    words_advance(words);
}

void words_advance(Words *words)
{
    Word *word = &words->word;
    size_t length = 0;
    word->line = words->line;
    take_turn(words);
    /* A stray colon is a word of its own, so that it is refused with its line. */
    for (; words->ahead != EOF && !g_ascii_isspace(words->ahead) && words->ahead != '#' &&
           (words->ahead != ':' || !length);
         step(words))
        if (length < sizeof word->text - 1)
            word->text[length++] = (char)(words->ahead ? words->ahead : '?');
    word->text[length] = '\0';
    skip_blanks(words);
    word->has_colon = words->ahead == ':';
    if (word->has_colon) {
        step(words);
        skip_blanks(words);
    }
}

bool word_is(const Word *word, const char *keyword) { return g_ascii_strcasecmp(word->text, keyword) == 0; }

bool word_as_number(const Word *word, double *number)
{
    char *end;
    *number = strtod(word->text, &end);
    return end != word->text && !*end && !word->has_colon && isfinite(*number);
}

void words_join_sign(Words *words)
{
    Word *word = &words->word;
    char sign = word->text[0];
    if ((sign != '-' && sign != '+') || word->text[1] || word->has_colon ||
        (!g_ascii_isdigit(words->ahead) && words->ahead != '.'))
        return;
    words_advance(words);
    memmove(word->text + 1, word->text, sizeof word->text - 2);
    word->text[0] = sign;
}

Word words_peek(const Words *words)
{
    Words further = *words;
    long position = ftell(words->file);
    words_advance(&further);
    fseek(words->file, position, SEEK_SET);
    return further.word;
}

bool words_peek_number(const Words *words)
{
    return g_ascii_isdigit(words->ahead) || words->ahead == '-' || words->ahead == '+' || words->ahead == '.';
}
