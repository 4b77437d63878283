/* The words of a Cassandra file: what stands between white space, colons and comments. */
#ifndef FORMATS_WORDS_H
#define FORMATS_WORDS_H

#include <stdio.h>

#include "formats/labels.h"

typedef struct {
    char text[MAX_LABEL_BYTES + 2]; /* empty at the end of the file; a longer word is cut, and is then no label */
    bool has_colon;                 /* behind it */
    size_t line;
} Word;

typedef struct {
    FILE *file;
    size_t line;
    int ahead;
    size_t turns; /* one for each word and each line */
    Word word;    /* the next one to be used */
} Words;

/* The words end early if cost_go_on fails. */
void words_start(Words *words, FILE *file);
void words_advance(Words *words);

/* Whether the word is this keyword, in any letter case. */
bool word_is(const Word *word, const char *keyword);

bool word_as_number(const Word *word, double *number);

/* Makes one word of a sign and the number that stands apart from it. */
void words_join_sign(Words *words);

/* The word after the current one. It is slow, since it seeks in the file. */
Word words_peek(const Words *words);

/* Whether the word after the current one starts as a number does. */
bool words_peek_number(const Words *words);

#endif
