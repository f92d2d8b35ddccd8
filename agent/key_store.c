#include "key_store.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "util.h"

enum { BIT_STRING = 0x03, OCTET_STRING = 0x04, SEQUENCE = 0x30, EXPLICIT = 0xA0 };
enum { MAX_CERTIFICATE_BYTES = 0xFFFF };

#define LITERAL(text) ((struct span){(const uint8_t *)text, sizeof text - 1})

/* The object identifiers of RFC 7292, each with its tag and length. */
#define DATA LITERAL("\x06\x09\x2A\x86\x48\x86\xF7\x0D\x01\x07\x01")
#define CERTIFICATE_BAG LITERAL("\x06\x0B\x2A\x86\x48\x86\xF7\x0D\x01\x0C\x0A\x01\x03")
#define X509_CERTIFICATE LITERAL("\x06\x0A\x2A\x86\x48\x86\xF7\x0D\x01\x09\x16\x01")
#define VERSION_3 LITERAL("\x02\x01\x03")
/* Java passes over a certificate without this attribute: 2.16.840.1.113894.746875.1.1, for any use. */
#define TRUSTED                                                                                                \
    LITERAL(                                                                                                   \
        "\x31\x18\x30\x16\x06\x0C\x60\x86\x48\x01\x86\xF9\x66\xAD\xCA\x7B\x01\x01\x31\x06\x06\x04\x55\x1D\x25" \
        "\x00")

static void insert(struct key_store *keys, size_t at, struct span part) {
    if (keys->length + part.length > keys->room &&
        !(keys->bytes = realloc(keys->bytes, keys->room = 2 * (keys->length + part.length))))
        die("allocate");
    memmove(keys->bytes + at + part.length, keys->bytes + at, keys->length - at);
    memcpy(keys->bytes + at, part.at, part.length);
    keys->length += part.length;
}

/* Makes one value of all that stands from `at` on. */
static void wrap(struct key_store *keys, size_t at, uint8_t tag) {
    size_t length = keys->length - at, digits = 0;
    while (length > 0x7F && length >> 8 * digits) digits++;
    uint8_t head[2 + sizeof length] = {tag, digits ? 0x80 | digits : length};
    for (size_t i = 0; i < digits; i++) head[2 + i] = length >> 8 * (digits - 1 - i);
    insert(keys, at, (struct span){head, 2 + digits});
}

/* Makes all that stands from `at` on the content of a sequence that begins with this type. */
static void wrap_typed(struct key_store *keys, size_t at, struct span type) {
    wrap(keys, at, OCTET_STRING);
    wrap(keys, at, EXPLICIT);
    insert(keys, at, type);
    wrap(keys, at, SEQUENCE);
}

static void add(struct key_store *keys, struct span certificate) {
    size_t at = keys->length;
    insert(keys, at, certificate);
    wrap_typed(keys, at, X509_CERTIFICATE);
    wrap(keys, at, EXPLICIT);
    insert(keys, at, CERTIFICATE_BAG);
    insert(keys, keys->length, TRUSTED);
    wrap(keys, at, SEQUENCE);
    keys->count++;
}

/* Takes a value with that tag off the front. */
static bool take(struct span *from, uint8_t tag, struct span *content) {
    if (from->length < 2 || from->at[0] != tag || from->at[1] == 0x80 || from->at[1] > 0x82) return false;
    size_t head = 2 + (from->at[1] & 0x80 ? from->at[1] & 0x7F : 0), length = head == 2 ? from->at[1] : 0;
    if (from->length < head) return false;
    for (size_t i = 2; i < head; i++) length = length << 8 | from->at[i];
    if (from->length - head < length) return false;
    *content = (struct span){from->at + head, length};
    *from = (struct span){content->at + length, from->length - head - length};
    return true;
}

/* A certificate is a sequence of its body, an algorithm and a signature, and nothing else in a store has that shape. */
void key_store_add_store(struct key_store *keys, struct span store) {
    while (store.length > 0) {
        struct span rest = store, parts, part;
        if (take(&rest, SEQUENCE, &parts) && take(&parts, SEQUENCE, &part) && take(&parts, SEQUENCE, &part) &&
            take(&parts, BIT_STRING, &part) && parts.length == 0) {
            add(keys, (struct span){store.at, rest.at - store.at});
            store = rest;
        } else {
            store.at++, store.length--;
        }
    }
}

/* The value of a digit of Base64, or -1. */
static int digit(uint8_t sign) {
    if (sign >= 'A' && sign <= 'Z') return sign - 'A';
    if (sign >= 'a' && sign <= 'z') return sign - 'a' + 26;
    if (sign >= '0' && sign <= '9') return sign - '0' + 52;
    return sign == '+' ? 62 : sign == '/' ? 63 : -1;
}

void key_store_add_pem(struct key_store *keys, struct span text) {
    static const char BEGIN[] = "-----BEGIN CERTIFICATE-----";
    static uint8_t decoded[MAX_CERTIFICATE_BYTES];
    for (const uint8_t *at = text.at, *end = at + text.length; (at = memmem(at, end - at, BEGIN, strlen(BEGIN)));) {
        size_t length = 0;
        unsigned bits = 0, count = 0;
        for (at += strlen(BEGIN); at < end && *at != '-' && length < sizeof decoded; at++) {
            if (digit(*at) < 0) continue;
            bits = bits << 6 | digit(*at);
            if ((count += 6) >= 8) decoded[length++] = bits >> (count -= 8);
        }
        key_store_add_store(keys, (struct span){decoded, length});
    }
}

struct span key_store_finish(struct key_store *keys) {
    for (int level = 0; level < 2; level++) {
        wrap(keys, 0, SEQUENCE);
        wrap_typed(keys, 0, DATA);
    }
    insert(keys, 0, VERSION_3);
    wrap(keys, 0, SEQUENCE);
    return (struct span){keys->bytes, keys->length};
}
