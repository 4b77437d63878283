#include "scheduler/holding.h"

void holding_set(Holding *holding, Claim amount)
{
    Claim before = holding->amount;
    account_add_memory(holding->account, purpose_of_request(amount.memory), amount.memory);
    account_add_memory(holding->account, purpose_of_request(before.memory), -before.memory);
    account_add_scratch(holding->account, amount.scratch);
    account_add_scratch(holding->account, -before.scratch);
    holding->amount = amount;
}

Lack holding_change(Holding *holding, Claim wanted)
{
    Claim before = holding->amount;
    Lack lack = wanted.scratch > before.scratch
                    ? account_scratch_lack(holding->account, before.scratch, wanted.scratch)
                    : LACKS_NOTHING;
    if (!lack && wanted.memory > before.memory)
        lack = account_request_lack(holding->account, before.memory, wanted.memory);
    if (!lack)
        holding_set(holding, wanted);
    return lack;
}

bool refuse_for_lack(Lack lack, GError **error)
{
    switch (lack) {
    case LACKS_MEMORY:
        return fail(error, PROBLEM_UNAVAILABLE,
                    "jobs and other requests are using the memory that this one needs; try again later");
    case LACKS_MEMORY_SHARE:
        return fail(error, PROBLEM_BUSY,
                    "your jobs, requests and unread answers are using your share of the memory; try again when "
                    "some have ended");
    case LACKS_DISK_SHARE:
        return fail(error, PROBLEM_BUSY,
                    "your other uploads and downloads are using the scratch space; try again when they have ended");
    default:
        return fail(error, PROBLEM_DISK_FULL, "the disk has no room for it; delete some results or models");
    }
}
