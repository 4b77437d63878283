/* The names of states and actions. 1 and "1" are the same label; it keeps the form in which it first came. */
#ifndef FORMATS_LABELS_H
#define FORMATS_LABELS_H

#include "support/json.h"
#include "support/problem.h"

enum { MAX_LABEL_BYTES = 1000 };
#define NO_LABEL UINT32_MAX

typedef struct {
    const char *text; /* NULL for an integer */
    int64_t number;
} Label;

/* Room for a label that the file does not spell out. */
typedef struct {
    char text[MAX_LABEL_BYTES + 1];
} TupleText;

/* A read-only list. */
typedef struct {
    uint32_t count, text_size;
    int64_t *numbers;
    uint32_t *text_at; /* offsets into text; 0 for an integer */
    char *text;
} Labels;

static inline Label labels_at(const Labels *labels, uint32_t index)
{
    return (Label){labels->text_at[index] ? labels->text + labels->text_at[index] : NULL, labels->numbers[index]};
}

/* Borrows the text. A whole number written as 1.0 is the integer. */
bool label_from_json(const json_t *value, Label *label, GError **error);
json_t *label_to_json(Label label);

/* For formats that write every label as text: "7" becomes 7. */
Label label_from_text(const char *text);

/* Whether it is an integer, or a text that spells one in the plain way. */
bool label_as_integer(Label label, int64_t *number);

bool labels_equal(Label a, Label b);

/* Looks at each in turn. For many questions, a LabelSet is quicker. */
bool labels_contain(const Labels *labels, Label label);

/* For messages: an integer, or a quoted text that may be cut short. */
typedef struct {
    char text[96];
} LabelName;
LabelName label_name(Label label);

/* A list that grows, and finds its members quickly. It claims its memory, so one piece of work may use it. */
typedef struct LabelSet LabelSet;

/* What a set takes for each label, if they are the integers from 0 on. */
enum { COUNTED_LABEL_BYTES = 16 };

LabelSet *label_set_new(void);
LabelSet *label_set_of(const Labels *labels, GError **error);
void label_set_free(LabelSet *set);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LabelSet, label_set_free)

/* Its index, or NO_LABEL. */
uint32_t label_set_find(const LabelSet *set, Label label);

/* Finds the label, or else adds it at the end. */
bool label_set_intern(LabelSet *set, Label label, uint32_t *index, GError **error);

/* Valid until the set grows. */
Labels label_set_view(const LabelSet *set);

/* For qsort, on int64_t. */
int compare_integers(const void *a, const void *b);

/* As JSON, for support/json_out.h. */
void out_label(GString *out, Label label);
/* The bytes that a label takes in a text format, with its separator. */
size_t written_width(Label label, void (*write_label)(GString *, Label));
void out_labels(GString *out, const Labels *labels, uint32_t begin, uint32_t end);

#endif
