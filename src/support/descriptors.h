/* How the descriptors that the process may have are shared out. */
#ifndef SUPPORT_DESCRIPTORS_H
#define SUPPORT_DESCRIPTORS_H

#include "support/problem.h"

typedef struct {
    unsigned readers;     /* of the database, with two descriptors each */
    unsigned connections; /* each with its socket, and the file of an upload or an answer */
    unsigned spare;       /* for the scratch files of work under way, and for Slurm's commands */
} DescriptorBudget;

/* Both first raise the limit, as far as is allowed and of use. */
DescriptorBudget descriptor_budget(void);
bool descriptors_suffice(GError **error);

#endif
