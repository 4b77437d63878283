#include <sodium.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cli/commands.h"
#include "support/cost.h"

static const struct {
    const char *name, *summary;
    Command *run;
} commands[] = {
    {"run", "Run a job here, without a server, into a bundle", run_command},
    {"serve", "Run the experiment server", serve_command},
    {"submit", "Queue a job or a sweep on a server", submit_command},
    {"tune", "Tune methods, confirm the winners, and write the table and the figure", tune_command},
    {"list", "List jobs, experiments, MDPs, generators, users or tokens", list_command},
    {"show", "Show one of them, with its results so far", show_command},
    {"watch", "Follow a job or an experiment to its end", watch_command},
    {"compare", "Put jobs side by side, by their ids or by a tag", compare_command},
    {"rank", "Rank an experiment's methods by their best settings", rank_command},
    {"confirm", "Run an experiment's winners again on fresh seeds", confirm_command},
    {"cancel", "End jobs or an experiment", cancel_command},
    {"move", "Put jobs into an experiment", move_command},
    {"delete", "Delete jobs, an experiment or an MDP", delete_command},
    {"export", "Save results, a bundle or a model as a file", export_command},
    {"evaluate", "Score a policy of your own on a stored MDP", evaluate_command},
    {"import", "Store a bundle on a server", import_command},
    {"reproduce", "Run an experiment again, and compare the bits", reproduce_command},
    {"share", "Make a link that reads an experiment", share_command},
    {"login", "Keep a server and a token for these commands", login_command},
    {"invite", "Make a link that lets a person in", invite_command},
    {"remove", "End a person's access and jobs, keeping their results", remove_command},
    {"revoke", "End one token, invitation or share link", revoke_command},
    {"backup", "Copy a data folder, also while the server runs", backup_command},
    {"check", "Verify a data folder", check_command},
    {"token", "Replace the administrator's token", token_command},
};

static void print_usage(FILE *out)
{
    fputs("Usage: dynpg COMMAND [OPTION...]\n\nAn experiment server for Dynamic Policy Gradient.\n\nCommands:\n",
          out);
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
        fprintf(out, "  %-9s %s\n", commands[i].name, commands[i].summary);
    fputs(
        "\n\"dynpg COMMAND --help\" lists a command's options. The exit status is 0 for success, 1 for a failure\n"
        "and 2 for a mistake in the command line or in what it names.\n"
        "\nExamples:\n"
        "  dynpg serve &\n"
        "  dynpg submit frozen_lake --algorithm dynpg,pg --watch\n",
        out);
}

/* A script must not take output that was cut short for the whole. */
static int check_output(int status)
{
    if (status != EXIT_SUCCESS || (fflush(stdout) == 0 && !ferror(stdout)))
        return status;
    fputs("dynpg: cannot write to standard output\n", stderr);
    return EXIT_FAILURE;
}

int main(int argc, char **argv)
{
    cost_count_json();
    problem_error_quark(); /* its first call registers the domain, which threads must not race for */
    if (argc == 3 && strcmp(argv[1], "help") == 0) {
        argv[1] = argv[2];
        argv[2] = "--help";
    }
    const char *name = argc > 1 ? argv[1] : "", *cpu = getenv("DYNPG_CPU");
    if (strcmp(name, "--version") == 0)
        return puts("dynpg " PACKAGE_VERSION) < 0;
    if (strcmp(name, "--help") == 0 || strcmp(name, "-h") == 0 || strcmp(name, "help") == 0) {
        print_usage(stdout);
        return EXIT_SUCCESS;
    }
    if (!dynpg_select_kernels(cpu && cpu[0] ? cpu : NULL)) {
        fprintf(stderr,
                "dynpg: DYNPG_CPU=%s: this processor has no such kernels; the sets are portable, avx2 and avx512\n",
                cpu);
        return EXIT_MISUSE;
    }
    /* GLib sets up its parsing of numbers on first use. Beside other threads that can leave errno set, which it
     * then takes for a bad number. */
    (void)g_ascii_strtoull("0", NULL, 10);
    if (sodium_init() < 0)
        return EXIT_FAILURE;
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
        if (strcmp(name, commands[i].name) == 0)
            return check_output(commands[i].run(argc - 1, argv + 1));
    if (name[0])
        fprintf(stderr, "dynpg: there is no command \"%s\"\n\n", name);
    print_usage(stderr);
    return EXIT_MISUSE;
}
