#include "cli/help.h"

#include <stdio.h>
#include <string.h>

enum { HELP_COLUMN = 28, HELP_WIDTH = 100 };

/* The line already has so many characters. */
static void print_wrapped(const char *text, long column, int indent)
{
    g_auto(GStrv) words = g_strsplit(text, " ", -1);
    for (size_t i = 0; words[i]; i++) {
        long length = g_utf8_strlen(words[i], -1), gap = i ? 1 : indent - column;
        if (column + gap + length > HELP_WIDTH || (!i && column && gap < 2)) {
            putchar('\n');
            column = 0;
            gap = indent;
        }
        printf("%*s%s", (int)gap, "", words[i]);
        column += gap + length;
    }
    putchar('\n');
}

static void print_option(const GOptionEntry *entry)
{
    int column = printf("  ");
    if (entry->short_name)
        column += printf("-%c, ", entry->short_name);
    column += printf("--%s", entry->long_name);
    if (entry->arg_description)
        column += printf("=%s", entry->arg_description);
    print_wrapped(entry->description, column, HELP_COLUMN);
}

void help_print(const char *command, const char *arguments, const char *summary, const GOptionEntry *entries)
{
    const char *examples = strstr(summary, "\nExamples:\n");
    g_autofree char *description = g_strndup(summary, examples ? (size_t)(examples - summary) : strlen(summary));
    printf("Usage: %s%s%s [OPTION...]\n\n", command, arguments ? " " : "", arguments ? arguments : "");
    print_wrapped(g_strdelimit(g_strchomp(description), "\n", ' '), 0, 0);
    puts("\nOptions:");
    for (; entries->long_name; entries++)
        if (!(entries->flags & G_OPTION_FLAG_HIDDEN))
            print_option(entries);
    if (examples)
        puts(examples);
}
