/* The episodes of equation (9) where Λ is a list of networks. A batch's episodes advance together, so that each
 * step is one pass through one frozen network. */
#ifndef ENGINE_SAMPLING_NETWORK_EPISODES_H
#define ENGINE_SAMPLING_NETWORK_EPISODES_H

#include "engine/algorithms/bandit_batch.h"

typedef struct NetworkEpisodes NetworkEpisodes;

/* From the run's arena. */
NetworkEpisodes *network_episodes_allocate(DynpgRun *run, const BanditBatch *batch);

bool network_episodes_are_under_way(const NetworkEpisodes *episodes);

/* Starts an episode for each pair that the batch needs. */
void network_episodes_begin(NetworkEpisodes *episodes, DynpgRun *run);

/* One step of each. Once none is under way, the batch's values are the returns; those of paired episodes up to a
 * constant that they share. The interactions count as drawn. */
void network_episodes_advance(NetworkEpisodes *episodes, DynpgRun *run);

/* The size of one policy of Λ. */
size_t frozen_network_bytes(const DynpgConfig *config, const DynpgMdp *mdp);

/* Appends the actor's weights to Λ. */
DynpgStatus frozen_network_append(DynpgRun *run);

#endif
