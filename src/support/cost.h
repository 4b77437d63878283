/* How code that may take much memory, disk or time declares it. The costs are charged to the "work" that this
 * thread is doing: a request, or the planning of a job (scheduler/door.h). On any other thread, each call succeeds.
 *
 * Until the work commits, a call that fails makes all later ones fail too. The caller should then return as after
 * any error. If the resource is only busy for now, the work is run again from its start, so declare costs before
 * changing anything. */
#ifndef SUPPORT_COST_H
#define SUPPORT_COST_H

#include "support/problem.h"

/* Memory or scratch space that the work holds, until the claim is cleared or the work ends. */
typedef struct {
    double memory, scratch;
} Claim;

/* Call these before allocating or writing. Each sets its part of the claim, which starts zeroed, to so many bytes.
 * With a NULL claim, the bytes are held until the work ends. JSON values are counted automatically. */
bool claim_memory(Claim *claim, double bytes, GError **error);
bool claim_scratch(Claim *claim, double bytes, GError **error);

/* For values that are used one at a time, such as cached ones. The work is charged for the largest of them, until
 * it ends. */
bool claim_shared_memory(double bytes, GError **error);

void claim_clear(Claim *claim);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Claim, claim_clear)

/* Before opening a scratch file. It counts until the work ends. */
bool claim_descriptor(GError **error);

/* The most that the work could ever get, for code that can trade memory for time. */
double cost_most_memory(void);

/* Whether the user may store so many bytes more. */
bool cost_may_store(double bytes, GError **error);

/* Call it every few milliseconds of a long loop; it takes some nanoseconds. It blocks while other work has the
 * processors, and returns false once nobody wants the result. Reading a row from the database calls it. */
bool cost_go_on(GError **error);

/* The same for a loop whose steps take a microsecond or less: it checks once in 4096 steps. */
static inline bool cost_go_on_at(size_t step, GError **error) { return step % 4096 != 4095 || cost_go_on(error); }

/* Before each of many small additions: makes the claim cover so many bytes, and calls cost_go_on as it grows. */
static inline bool claim_growth(Claim *claim, double bytes, GError **error)
{
    return bytes <= claim->memory || (claim_memory(claim, bytes + (32 << 10), error) && cost_go_on(error));
}

/* What an entry of a GHashTable takes at most, with the allocator's overhead for a key of its own. */
enum { HASH_ENTRY_BYTES = 64 };

/* Instead of blocking on another thread, fails the work so that it is queued and run again later. Returns false if
 * there is no work, or it has committed; the caller must then block. */
bool cost_wait_elsewhere(GError **error);

/* Whether this thread's work is time-sliced and has not committed, so that cost_wait_elsewhere can requeue it. */
bool cost_may_be_long(void);

/* The work is about to change something, so from now on it is neither abandoned nor run again. Committing to the
 * database calls it. */
void cost_commit(void);

/* Whether scratch files are to be in memory, because the disk has no room. */
bool cost_scratch_is_memory(void);

/* After the disk has refused a scratch file although it seemed to have room, as under a quota: fails the work so
 * that it is run again with them in memory, once. */
void cost_retry_in_memory(void);

/* The rest is for scheduler/door.c, which gives each piece of work a Payer. */

typedef struct Payer Payer;
struct Payer {
    /* cover reserves the memory and scratch space in used. end_slice ends a time slice, and waits for the next. */
    bool (*cover)(Payer *payer, GError **error);
    bool (*end_slice)(Payer *payer, GError **error);
    bool (*may_store)(Payer *payer, double bytes, GError **error);
    double most_memory;
    Claim used;
    Claim covered; /* cover is called only beyond this */
    double slice_ends;
    bool scratch_is_memory, has_met_full_disk, is_committed;
    GError *failure; /* the first */
    Claim shared;    /* a part of what is used */
};

/* Makes JSON allocations count as used memory. Call it before any JSON value is made or any thread starts. */
void cost_count_json(void);

/* Charges this thread's costs to the payer from now on, or with NULL to nobody. */
void cost_set_payer(Payer *payer);

#endif
