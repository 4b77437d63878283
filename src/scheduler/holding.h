/* The memory and scratch space that one request holds on its user's account, from its body to the end of its
 * answer. One thread at a time may use it. */
#ifndef SCHEDULER_HOLDING_H
#define SCHEDULER_HOLDING_H

#include "scheduler/ledger.h"
#include "support/cost.h"

typedef struct {
    Account *account;
    Claim amount;
} Holding;

/* Changes the amount, unless it would exceed a budget or the user's share. */
Lack holding_change(Holding *holding, Claim wanted);

/* Sets the amount without any check: for what is allocated already, or to release everything. */
void holding_set(Holding *holding, Claim amount);

/* Sets the error that explains the lack to the client, and returns false. */
bool refuse_for_lack(Lack lack, GError **error);

#endif
