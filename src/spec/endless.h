/* Why a model cannot have γ = 1 without a horizon, in terms of its labels. Both are always false. */
#ifndef SPEC_ENDLESS_H
#define SPEC_ENDLESS_H

#include "formats/model.h"

/* After dynpg_solve has answered DYNPG_ENDLESS. It can cost as much again. */
bool refuse_endless(const Model *model, const DynpgHost *host, GError **error);

/* After it has answered DYNPG_IMPRECISE. */
bool refuse_long_episodes(GError **error);

#endif
