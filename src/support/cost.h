/* How code that may take much memory, disk or time declares it. All of it goes to the account of the work that this
 * thread is doing (jobs/door.h). On a thread without such work, each call succeeds.
 *
 * Until the work commits, a call that fails makes all later ones fail too. The work is then to end as after any
 * error; if others merely have the memory for now, it is run again from its start. So declare costs before changing
 * anything. */
#ifndef SUPPORT_COST_H
#define SUPPORT_COST_H

#include "support/problem.h"

/* Memory or scratch space that the work holds, until the claim is cleared or the work ends. */
typedef struct {
    double memory, scratch;
} Claim;

/* Before allocating or writing: sets that part of a claim, which starts zeroed, to so many bytes. Without a claim,
 * the bytes are held until the work ends. JSON values are counted by themselves. */
bool claim_memory(Claim *claim, double bytes, GError **error);
bool claim_scratch(Claim *claim, double bytes, GError **error);

/* For values that work uses one after the other, such as cached ones: it holds as much as the largest, until it
 * ends. */
bool claim_shared_memory(double bytes, GError **error);

void claim_clear(Claim *claim);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Claim, claim_clear)

/* Before opening a scratch file. It counts until the work ends. */
bool claim_descriptor(GError **error);

/* The most that the work could ever get, for code that can trade memory for time. */
double cost_most_memory(void);

/* Whether the user may store so many bytes more. */
bool cost_may_store(double bytes, GError **error);

/* Call it every few milliseconds of a long loop; it takes some nanoseconds. It waits while it is others' turn, and
 * is false once nobody wants the result. Reading a row from the database calls it. */
bool cost_go_on(GError **error);

/* The same for a loop whose steps take a microsecond or less: it asks at every few thousandth. */
static inline bool cost_go_on_at(size_t step, GError **error) { return step % 4096 != 4095 || cost_go_on(error); }

/* Before each of many small additions: makes the claim cover so many bytes, and calls cost_go_on as it grows. */
static inline bool claim_growth(Claim *claim, double bytes, GError **error)
{
    return bytes <= claim->memory || (claim_memory(claim, bytes + (32 << 10), error) && cost_go_on(error));
}

/* What an entry of a GHashTable takes at most, with the allocator's overhead for a key of its own. */
enum { HASH_ENTRY_BYTES = 64 };

/* Fails the work so that it is run again, once another thread has come further. False on a thread without work,
 * which has to wait by itself. */
bool cost_wait_elsewhere(GError **error);

/* Whether this thread's work takes turns with others, and can wait elsewhere. */
bool cost_may_be_long(void);

/* The work is about to change something, so from now on it is neither abandoned nor run again. Committing to the
 * database calls it. */
void cost_commit(void);

/* Whether scratch files are to be in memory, because the disk has no room. */
bool cost_scratch_is_memory(void);

/* After the disk has refused a scratch file although it seemed to have room, as under a quota: fails the work so
 * that it is run again with them in memory, once. */
void cost_retry_in_memory(void);

/* The rest is for the door. */

typedef struct Payer Payer;
struct Payer {
    /* Makes sure that the work may hold its memory and scratch; and ends a slice of its time. */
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

/* Before any JSON value is made, and before any thread starts. */
void cost_count_json(void);

/* Makes it this thread's, or with NULL ends that. */
void cost_set_payer(Payer *payer);

#endif
