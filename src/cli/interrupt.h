/* Ctrl-C and its like, for commands that must tidy up first. */
#ifndef CLI_INTERRUPT_H
#define CLI_INTERRUPT_H

#include <stdbool.h>

void interrupt_catch(void);
bool was_interrupted(void);

/* Ends the process by the signal, if one came, so that a calling script stops too. */
void interrupt_obey(void);

#endif
