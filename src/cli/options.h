/* A command's options: its own, and those made from tables of fields. The field a.b_c is the option --a-b-c. */
#ifndef CLI_OPTIONS_H
#define CLI_OPTIONS_H

#include "support/fields.h"

typedef struct Options Options;

/* With the command's own entries, which may be NULL. */
Options *options_new(const GOptionEntry *entries);
void options_free(Options *options);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Options, options_free)

void options_add_entries(Options *options, const GOptionEntry *entries);

/* The name is the field's if it is NULL. A flag is true alone, and takes any other value after "=". The field
 * a.kind is also the option --a. */
void options_add_field(Options *options, const Field *field, const char *name);
void options_add_fields(Options *options, const Field *fields);

/* An option that may be given several times, and its texts: a list that ends with NULL, or NULL for none. */
void options_add_repeated(Options *options, const Field *field);
const char *const *options_repeated(const Options *options, const Field *field);

/* Takes the options out of the arguments. False, after saying why, if they are wrong. For --help, see help_print.
 */
bool options_parse(Options *options, int *argc, char ***argv, const char *arguments, const char *summary);

/* What was given for a field, or NULL. It lives as long as the options. */
const char *options_text(const Options *options, const Field *field);

/* An object of all that was given for these fields, for fields_read_query. */
json_t *options_texts(const Options *options, const Field *fields);

/* The same with each text as option_value reads it, for a request's body. */
json_t *options_values(const Options *options, const Field *fields);

/* JSON if it can be, and otherwise a text. */
json_t *option_value(const char *word);

/* The JSON in a file, or for "-" in standard input. */
json_t *option_file(const char *path, GError **error);

/* "a-b-c" for the field a.b_c. The caller frees it. */
char *option_name(const char *field_name);

#endif
