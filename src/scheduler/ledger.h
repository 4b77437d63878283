/* Accounts for each user's memory and disk, for jobs and requests alike. A user may exceed their share only with a
 * single job or request. Any thread may call. Checking for a Lack and adding the bytes are separate calls, so a
 * limit can be overshot between them. */
#ifndef SCHEDULER_LEDGER_H
#define SCHEDULER_LEDGER_H

#include "spec/forecast.h"

typedef struct Ledger Ledger;
/* What one user holds. It lives as long as the ledger. */
typedef struct Account Account;

/* The budgets must outlive the ledger. */
Ledger *ledger_new(const Budgets *budgets);
void ledger_free(Ledger *ledger);

Account *ledger_account(Ledger *ledger, const char *user);

/* Why something has to wait. */
typedef enum { LACKS_NOTHING, LACKS_MEMORY, LACKS_MEMORY_SHARE, LACKS_DISK, LACKS_DISK_SHARE } Lack;

/* Requests of up to SMALL_REQUEST_BYTES have a separate pool of memory, so that jobs can never starve them. */
typedef enum { FOR_JOBS, FOR_REQUESTS, FOR_SMALL_REQUESTS, PURPOSES } Purpose;
enum { SMALL_REQUEST_BYTES = 8 << 20 };

static inline Purpose purpose_of_request(double bytes)
{
    return bytes <= SMALL_REQUEST_BYTES ? FOR_SMALL_REQUESTS : FOR_REQUESTS;
}

/* The most that one request can ever get. */
double ledger_largest_request(const Ledger *ledger);

/* What keeps a request that has so many bytes of memory from holding the wanted number instead. */
Lack account_request_lack(Account *account, double has, double wanted);

/* What keeps a job that has so many bytes of memory from taking more. A quick job may go a little beyond the
 * budget. */
Lack account_job_lack(Account *account, double has, double more, bool is_quick);

void account_add_memory(Account *account, Purpose purpose, double change);
double ledger_memory(Ledger *ledger, Purpose purpose);

/* What the scheduler has last seen of the disk. */
typedef struct {
    double database_bytes, free_bytes; /* the latter of the file system */
    double promised_bytes;             /* that running jobs are still to write */
} DiskView;

/* Updates the view of the disk. stored maps each user's name to their stored bytes, and is NULL if they are not
 * known. */
void ledger_note_disk(Ledger *ledger, DiskView view, const json_t *stored);

/* Adds bytes that were stored since the last ledger_note_disk. */
void account_add_stored(Account *account, double bytes);

/* The disk space left for results, without subtracting what running jobs are still to write. */
double ledger_free_disk(Ledger *ledger);

/* What keeps the user from storing more bytes. running is what their running jobs have written and will write. */
Lack account_storage_lack(Account *account, double running, double more);

/* As account_request_lack, for scratch space. LACKS_DISK means that the disk is full. */
Lack account_scratch_lack(Account *account, double has, double wanted);

/* The same for a body that is coming in, which has to fit the budget even if it is the user's only one. */
Lack account_upload_lack(Account *account, double has, double wanted);
void account_add_scratch(Account *account, double change);

/* account_bill adds seconds that the user's requests have computed. account_settle returns and clears the sum,
 * which the queue counts against the user's share of time. */
void account_bill(Account *account, double seconds);
double account_settle(Account *account);

#endif
