#include "cli/interrupt.h"

#include <glib.h>
#include <signal.h>

static volatile sig_atomic_t caught;

static void note_signal(int number) { caught = number; }

void interrupt_catch(void)
{
    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP};
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++) {
        struct sigaction before;
        /* What nohup or a shell has set to be ignored stays so. */
        if (sigaction(numbers[i], NULL, &before) == 0 && before.sa_handler != SIG_IGN)
            sigaction(numbers[i], &(struct sigaction){.sa_handler = note_signal}, NULL);
    }
    /* A write past the limit on a file's size then fails like any other. */
    signal(SIGXFSZ, SIG_IGN);
}

bool was_interrupted(void) { return caught; }

void interrupt_obey(void)
{
    if (caught) {
        signal(caught, SIG_DFL);
        raise(caught);
    }
}
