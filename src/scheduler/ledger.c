#include "scheduler/ledger.h"

#include "support/sync.h"

static const double small_pool_bytes = 64 << 20, small_share_bytes = 24 << 20, small_upload_bytes = 256 << 10;
/* As shares of a budget: what quick jobs may take beyond it, and what is too little to count as a piece of work. */
static const double quick_extra = 0.02, negligible = 0.01;
static const double usual_disk_share = 0.9;

struct Account {
    Ledger *ledger;
    double memory[PURPOSES], scratch, stored, unsettled_seconds;
};

struct Ledger {
    const Budgets *budgets;
    pthread_mutex_t lock;
    GHashTable *accounts;
    double memory[PURPOSES], scratch;
    DiskView disk;
};

Ledger *ledger_new(const Budgets *budgets)
{
    Ledger *ledger = g_new(Ledger, 1);
    *ledger = (Ledger){budgets, .accounts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free)};
    pthread_mutex_init(&ledger->lock, NULL);
    return ledger;
}

void ledger_free(Ledger *ledger)
{
    g_hash_table_unref(ledger->accounts);
    g_free(ledger);
}

static Account *find_account(Ledger *ledger, const char *user)
{
    Account *account = g_hash_table_lookup(ledger->accounts, user);
    if (!account)
        g_hash_table_insert(ledger->accounts, g_strdup(user),
                            account = g_memdup2(&(Account){ledger}, sizeof(Account)));
    return account;
}

Account *ledger_account(Ledger *ledger, const char *user)
{
    LOCK(&ledger->lock);
    return find_account(ledger, user);
}

double ledger_largest_request(const Ledger *ledger) { return MAX(ledger->budgets->memory_bytes, small_pool_bytes); }

/* With the lock. own is the part of the account's memory that this job or request holds already. */
static Lack memory_lack(const Account *account, double own, double more, double budget)
{
    const Ledger *ledger = account->ledger;
    double used = account->memory[FOR_JOBS] + account->memory[FOR_REQUESTS];
    if (used + more > ledger->budgets->user_memory_bytes && used - own > negligible * budget)
        return LACKS_MEMORY_SHARE;
    return ledger->memory[FOR_JOBS] + ledger->memory[FOR_REQUESTS] + more > budget ? LACKS_MEMORY : LACKS_NOTHING;
}

Lack account_request_lack(Account *account, double has, double wanted)
{
    Ledger *ledger = account->ledger;
    Purpose purpose = purpose_of_request(wanted);
    double own = purpose_of_request(has) == purpose ? has : 0, more = wanted - own;
    LOCK(&ledger->lock);
    if (purpose == FOR_REQUESTS)
        return memory_lack(account, own, more, ledger_largest_request(ledger));
    if (account->memory[purpose] + more > small_share_bytes)
        return LACKS_MEMORY_SHARE;
    return ledger->memory[purpose] + more > small_pool_bytes ? LACKS_MEMORY : LACKS_NOTHING;
}

Lack account_job_lack(Account *account, double has, double more, bool is_quick)
{
    Ledger *ledger = account->ledger;
    double budget = ledger->budgets->memory_bytes;
    LOCK(&ledger->lock);
    if (is_quick && more <= quick_extra * budget && ledger->memory[FOR_JOBS] + more <= (1 + quick_extra) * budget)
        return LACKS_NOTHING;
    return memory_lack(account, has, more, budget);
}

/* Sums of whole bytes stay exact, so that nothing is left over once all is given back. */
static double whole(double change) { return change < 0 ? floor(change) : ceil(change); }

void account_add_memory(Account *account, Purpose purpose, double change)
{
    LOCK(&account->ledger->lock);
    account->memory[purpose] += whole(change);
    account->ledger->memory[purpose] += whole(change);
}

double ledger_memory(Ledger *ledger, Purpose purpose)
{
    LOCK(&ledger->lock);
    return ledger->memory[purpose];
}

void ledger_note_disk(Ledger *ledger, DiskView view, const json_t *stored)
{
    LOCK(&ledger->lock);
    ledger->disk = view;
    const char *user;
    json_t *bytes;
    json_object_foreach ((json_t *)stored, user, bytes)
        find_account(ledger, user)->stored = json_number_value(bytes);
}

void account_add_stored(Account *account, double bytes)
{
    LOCK(&account->ledger->lock);
    account->stored += bytes;
}

static double room(const Ledger *ledger)
{
    return MIN(ledger->disk.free_bytes, ledger->budgets->disk_bytes - ledger->disk.database_bytes);
}

/* Scratch files may take half of what no job was promised. */
static double scratch_allowance(const Ledger *ledger)
{
    return MAX(room(ledger) - ledger->disk.promised_bytes, 0) / 2;
}

double ledger_free_disk(Ledger *ledger)
{
    LOCK(&ledger->lock);
    return room(ledger) - MIN(ledger->scratch, scratch_allowance(ledger));
}

Lack account_storage_lack(Account *account, double running, double more)
{
    Ledger *ledger = account->ledger;
    LOCK(&ledger->lock);
    double whole_disk = ledger->disk.database_bytes + room(ledger), used = account->stored + running;
    double share =
        ledger->budgets->user_disk_bytes > 0 ? ledger->budgets->user_disk_bytes : usual_disk_share * whole_disk;
    if (used + more > share && used > negligible * share)
        return LACKS_DISK_SHARE;
    return more > room(ledger) ? LACKS_DISK : LACKS_NOTHING;
}

Lack account_scratch_lack(Account *account, double has, double wanted)
{
    Ledger *ledger = account->ledger;
    LOCK(&ledger->lock);
    if (wanted - has > ledger->disk.free_bytes)
        return LACKS_DISK;
    /* However little is left, each user can take results out, one download at a time. */
    bool is_only = account->scratch <= ceil(has);
    return is_only || ledger->scratch - has + wanted <= scratch_allowance(ledger) ? LACKS_NOTHING
                                                                                  : LACKS_DISK_SHARE;
}

Lack account_upload_lack(Account *account, double has, double wanted)
{
    Ledger *ledger = account->ledger;
    LOCK(&ledger->lock);
    double in_all = ledger->scratch - has + wanted;
    if (wanted - has > ledger->disk.free_bytes)
        return LACKS_DISK;
    if (wanted <= small_upload_bytes || in_all <= scratch_allowance(ledger))
        return LACKS_NOTHING;
    if (account->scratch - has > small_upload_bytes)
        return LACKS_DISK_SHARE;
    return in_all <= room(ledger) ? LACKS_NOTHING : LACKS_DISK;
}

void account_add_scratch(Account *account, double change)
{
    LOCK(&account->ledger->lock);
    account->scratch += whole(change);
    account->ledger->scratch += whole(change);
}

void account_bill(Account *account, double seconds)
{
    LOCK(&account->ledger->lock);
    account->unsettled_seconds += seconds;
}

double account_settle(Account *account)
{
    LOCK(&account->ledger->lock);
    double seconds = account->unsettled_seconds;
    account->unsettled_seconds = 0;
    return seconds;
}
