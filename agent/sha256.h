/* As much of SHA-256 as it takes to recognise a seed by its output. The agent links to no library but libc. */
#pragma once

#include <stdint.h>

enum { SHA256_BLOCK_BYTES = 64 };

/* The key is one block long. */
void hmac_sha256(const void *key, uint64_t message, uint64_t digest[4]);
