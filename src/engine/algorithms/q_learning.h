#ifndef ENGINE_ALGORITHMS_Q_LEARNING_H
#define ENGINE_ALGORITHMS_Q_LEARNING_H

#include "dynpg/run.h"
#include "engine/policies/q_table.h"

/* Of a run of Q-learning, which owns it. */
QTable q_learning_table(const DynpgRun *run);

#endif
