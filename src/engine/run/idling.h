/* At γ = 1, an action that surely stays put for nothing, such as a stake of 0, ties with the best one. It keeps the
 * largest value that noise ever gave its state, and so would win, and never end. Sampled runs under auto therefore
 * see a cost on it, which changes neither V* nor the other actions' values. */
#ifndef ENGINE_RUN_IDLING_H
#define ENGINE_RUN_IDLING_H

#include "engine/run/study.h"

/* Gives the study a trained_mdp with those costs, if it needs one. Check its arena afterwards. */
void charge_for_idling(DynpgStudy *study);

#endif
