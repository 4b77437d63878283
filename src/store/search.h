/* Finding records by words, and jobs by their specs. Lists call these as SQL functions. */
#ifndef STORE_SEARCH_H
#define STORE_SEARCH_H

#include "protocol/terms.h"
#include "store/db.h"

/* Gives the connection has_words and relation, which search.c describes, and for migrations casefold(text) and
 * sorting_key(text). */
void search_register(Db *db);

/* The caller frees it. NULL for NULL. */
char *sorting_key(const char *name);

typedef struct Search Search;

/* NULL if the text has no words. It reads which users, experiments and MDPs the words name. */
Search *search_new(Db *db, RecordKind kind, const char *text);
void search_free(Search *search);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Search, search_free)

/* The SQL condition on the kind's table. Its ?4 is to be POINTER(search), and its ?12 the candidates. */
const char *search_condition(const Search *search);
const char *search_candidates(const Search *search);

#endif
