#include "support/digest.h"

#include <string.h>

static Digest in_hexadecimal(const unsigned char *bytes)
{
    Digest digest;
    sodium_bin2hex(digest.text, sizeof digest.text, bytes, crypto_generichash_BYTES);
    return digest;
}

void digester_start(Digester *digester) { crypto_generichash_init(digester, NULL, 0, crypto_generichash_BYTES); }

void digester_add(Digester *digester, const void *bytes, size_t size)
{
    if (size)
        crypto_generichash_update(digester, bytes, size);
}

Digest digester_finish(Digester *digester)
{
    unsigned char bytes[crypto_generichash_BYTES];
    crypto_generichash_final(digester, bytes, sizeof bytes);
    return in_hexadecimal(bytes);
}

Digest digest_of(GBytes *first, GBytes *second)
{
    Digester digester;
    digester_start(&digester);
    digester_add(&digester, g_bytes_get_data(first, NULL), g_bytes_get_size(first));
    if (second)
        digester_add(&digester, g_bytes_get_data(second, NULL), g_bytes_get_size(second));
    return digester_finish(&digester);
}

Digest digest_of_texts(const char *first, const char *second)
{
    Digester digester;
    digester_start(&digester);
    digester_add(&digester, first, strlen(first) + 1);
    digester_add(&digester, second, strlen(second));
    return digester_finish(&digester);
}

uint64_t short_digest(const void *bytes, size_t size)
{
    static const unsigned char key[crypto_shorthash_KEYBYTES];
    uint64_t digest;
    crypto_shorthash((unsigned char *)&digest, bytes, size, key);
    return digest;
}

Digest random_secret(void)
{
    unsigned char bytes[crypto_generichash_BYTES];
    randombytes_buf(bytes, sizeof bytes);
    return in_hexadecimal(bytes);
}
