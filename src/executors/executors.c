#include "protocol/terms.h"
#include "spec/executor.h"
#include "spec/fields.h"

/* Each NAME is the NAME_executor of a file in this folder. */
#define EACH_EXECUTOR(X) X(local) X(slurm)

#define DECLARE(name) extern const Executor name##_executor;
#define ADDRESS(name) &name##_executor,
#define NAME(name) #name,

EACH_EXECUTOR(DECLARE)
DECLARE(external)
const Executor *const executors[] = {EACH_EXECUTOR(ADDRESS) ADDRESS(external)};
static const char *const all_names[] = {EACH_EXECUTOR(NAME) EXTERNAL};
const char *const executor_names[] = {EACH_EXECUTOR(NAME) NULL};

const Executor *executor_named(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(executors); i++)
        if (g_strcmp0(all_names[i], name) == 0)
            return executors[i];
    return executors[0];
}

const char *executor_name(const Executor *executor)
{
    size_t i = 0;
    while (i + 1 < G_N_ELEMENTS(executors) && executors[i] != executor)
        i++;
    return all_names[i];
}
