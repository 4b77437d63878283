/* The subcommands. Each gets the arguments from its own name on, and returns the exit status. */
#ifndef CLI_COMMANDS_H
#define CLI_COMMANDS_H

#include "support/problem.h"

enum { EXIT_MISUSE = 2 };

typedef int Command(int argc, char **argv);
Command run_command, serve_command, backup_command, check_command, token_command;
Command submit_command, list_command, show_command, watch_command, cancel_command, export_command, import_command,
    evaluate_command, reproduce_command, share_command, login_command, invite_command, remove_command,
    revoke_command;
Command tune_command, rank_command, confirm_command, compare_command, move_command, delete_command;

/* Prints the error in one line, and returns EXIT_FAILURE. */
int report(const GError *error);

/* The same, but EXIT_MISUSE if what the user gave is malformed or invalid. */
int report_by_cause(const GError *error);

#endif
