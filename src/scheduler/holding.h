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

/* Changes the amount, unless it would grow beyond what there is. */
Lack holding_change(Holding *holding, Claim wanted);

/* Changes it whatever there is: for what exists already, and to give all back. */
void holding_set(Holding *holding, Claim amount);

/* Says why a request cannot be served. Always false. */
bool refuse_for_lack(Lack lack, GError **error);

#endif
