#include "sagent/base/hash.h"

#include <string.h>

#include <sha2.h>

const char *hash_bytes(const void *bytes, size_t len)
{
    return SHA256Data(bytes, len, pool_alloc(SHA256_DIGEST_STRING_LENGTH));
}

const char *hash_short(const char *text)
{
    return str_copy(hash_bytes(text, strlen(text)), SHORT_HASH_DIGITS);
}
