/* BLAKE2b-256, in hexadecimal. */
#ifndef SUPPORT_DIGEST_H
#define SUPPORT_DIGEST_H

#include <glib.h>
#include <sodium.h>

typedef struct {
    char text[2 * crypto_generichash_BYTES + 1];
} Digest;

typedef crypto_generichash_state Digester;

void digester_start(Digester *digester);
void digester_add(Digester *digester, const void *bytes, size_t size);
Digest digester_finish(Digester *digester);

/* Of the two joined. The second may be NULL. */
Digest digest_of(GBytes *first, GBytes *second);

/* Of the two, kept apart by a NUL. */
Digest digest_of_texts(const char *first, const char *second);

/* 64 bits of SipHash, which is quicker. It tells apart what differs by accident, and keeps no secret. */
uint64_t short_digest(const void *bytes, size_t size);

/* 256 random bits in the same form. */
Digest random_secret(void);

#endif
