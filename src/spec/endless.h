/* Why a model cannot have γ = 1 without a horizon, in terms of its labels. All are always false. */
#ifndef SPEC_ENDLESS_H
#define SPEC_ENDLESS_H

#include "formats/model.h"

/* After dynpg_solve has answered DYNPG_ENDLESS. It can cost as much again. */
bool refuse_endless(const Model *model, const DynpgHost *host, GError **error);

/* For an algorithm that looks by epochs, where the solution says that this state misleads it. */
bool refuse_induction(const Model *model, uint32_t state, GError **error);

/* After dynpg_solve has answered DYNPG_IMPRECISE. */
bool refuse_long_episodes(GError **error);

#endif
