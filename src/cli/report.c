#include <stdlib.h>

#include "cli/commands.h"
#include "cli/terminal.h"

int report(const GError *error)
{
    print_line(stderr, "dynpg: %s", error->message);
    return EXIT_FAILURE;
}

int report_by_cause(const GError *error)
{
    /* The API's hints are for curl. */
    g_autoptr(GString) message = g_string_new(error->message);
    g_string_replace(message, "with ?gamma=", "with --gamma ", 1);
    g_string_replace(message, "with ?format=", "with --format", 1);
    report(&(GError){.message = message->str});
    return g_error_matches(error, PROBLEM, PROBLEM_INVALID) || g_error_matches(error, PROBLEM, PROBLEM_MALFORMED)
               ? EXIT_MISUSE
               : EXIT_FAILURE;
}
