/* Builds a trust store for Java: PKCS 12 with no password, which is plain DER, and which any password opens. */
#pragma once

#include <stddef.h>
#include <stdint.h>

struct span {
    const uint8_t *at;
    size_t length;
};

/* Starts as zeros. */
struct key_store {
    uint8_t *bytes;
    size_t length, room, count;
};

/* Adds the certificates of a store in JKS or PKCS 12. Those that it keeps encrypted are not found. */
void key_store_add_store(struct key_store *keys, struct span store);

void key_store_add_pem(struct key_store *keys, struct span text);

/* The file's content. Nothing can be added afterwards. */
struct span key_store_finish(struct key_store *keys);
