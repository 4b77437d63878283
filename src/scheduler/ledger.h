/* Who holds how much of the server's memory and disk, for jobs and for requests alike. A user may exceed a share
 * only with a single piece of work. Any thread may call; a lack that was not found may arise before the bytes are
 * added. */
#ifndef SCHEDULER_LEDGER_H
#define SCHEDULER_LEDGER_H

#include "spec/forecast.h"

typedef struct Ledger Ledger;
/* A user's. It lives as long as the ledger. */
typedef struct Account Account;

/* Keeps the pointer. */
Ledger *ledger_new(const Budgets *budgets);
void ledger_free(Ledger *ledger);

Account *ledger_account(Ledger *ledger, const char *user);

/* Why something has to wait. */
typedef enum { LACKS_NOTHING, LACKS_MEMORY, LACKS_MEMORY_SHARE, LACKS_DISK, LACKS_DISK_SHARE } Lack;

/* Requests of up to SMALL_REQUEST_BYTES have memory of their own, so that jobs never keep anyone from looking. */
typedef enum { FOR_JOBS, FOR_REQUESTS, FOR_SMALL_REQUESTS, PURPOSES } Purpose;
enum { SMALL_REQUEST_BYTES = 8 << 20 };

static inline Purpose purpose_of_request(double bytes)
{
    return bytes <= SMALL_REQUEST_BYTES ? FOR_SMALL_REQUESTS : FOR_REQUESTS;
}

/* The most that one request can ever get. */
double ledger_largest_request(const Ledger *ledger);

/* Whether a request that holds so much may hold so much instead. */
Lack account_request_lack(Account *account, double has, double wanted);

/* Whether a job that needs all that it has may take so much more. A quick one may go a little beyond the budget. */
Lack account_job_lack(Account *account, double has, double more, bool is_quick);

void account_add_memory(Account *account, Purpose purpose, double change);
double ledger_memory(Ledger *ledger, Purpose purpose);

/* What the scheduler has last seen of the disk. */
typedef struct {
    double database_bytes, free_bytes; /* the latter of the file system */
    double promised_bytes;             /* that running jobs are still to write */
} DiskView;

/* With an object of the bytes that each user has stored, or NULL if they are not known. */
void ledger_note_disk(Ledger *ledger, DiskView view, const json_t *stored);

/* For what has been stored since. */
void account_add_stored(Account *account, double bytes);

/* What is left for results, whatever was promised. */
double ledger_free_disk(Ledger *ledger);

/* Whether a user whose running jobs add so much to what is stored may store so much more. */
Lack account_storage_lack(Account *account, double running, double more);

/* Whether a request that holds so much scratch space may hold so much instead. LACKS_DISK: the disk is full. */
Lack account_scratch_lack(Account *account, double has, double wanted);

/* The same for a body that is coming in, which has to fit the budget even if it is the user's only one. */
Lack account_upload_lack(Account *account, double has, double wanted);
void account_add_scratch(Account *account, double change);

/* Seconds that the user's requests have computed, which count against their jobs' turns; and taking them over. */
void account_bill(Account *account, double seconds);
double account_settle(Account *account);

#endif
