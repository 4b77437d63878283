#include <sodium.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cli/commands.h"

static const struct {
    const char *name, *summary;
    Command *run;
} commands[] = {
    {"serve", "Run the experiment server", serve_command},
    {"run", "Run a job here, without a server, into a bundle", run_command},
    {"backup", "Copy a data folder, also while the server runs", backup_command},
    {"check", "Verify a data folder", check_command},
    {"token", "Replace the administrator's token", token_command},
};

static void print_usage(FILE *out)
{
    fputs("Usage: dynpg COMMAND [OPTION...]\n\nAn experiment server for Dynamic Policy Gradient.\n\n", out);
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
        fprintf(out, "  %-8s %s\n", commands[i].name, commands[i].summary);
    fputs("\n\"dynpg COMMAND --help\" lists a command's options.\n", out);
}

int main(int argc, char **argv)
{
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
    if (sodium_init() < 0)
        return EXIT_FAILURE;
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
        if (strcmp(name, commands[i].name) == 0)
            return commands[i].run(argc - 1, argv + 1);
    if (name[0])
        fprintf(stderr, "dynpg: there is no command \"%s\"\n\n", name);
    print_usage(stderr);
    return EXIT_MISUSE;
}
