/*
 * OpenBSD's arc4random, as LibreSSL, libbsd and OpenSSH carry it. Two variables side by side each point to a page of
 * their own: one with two counts, and one with a ChaCha state and its output. It reseeds when the second count is zero.
 */
#include "recogniser.h"

enum { BUFFER_BYTES = 1024, CIPHER_BYTES = 64, MAX_UNTIL_RESEED = 2 << 20 };

static bool is_empty_from(struct process *process, uint64_t page, size_t offset) {
    static uint8_t zeros[PAGE_BYTES];
    return peek_equals(process, page + offset, zeros, PAGE_BYTES - offset);
}

static bool expire(struct process *process, uint64_t counts, uint64_t cipher) {
    if (!peek_equals(process, cipher, "expand 32-byte k", 16) || peek_word(process, counts) > BUFFER_BYTES ||
        peek_word(process, counts + 8) - 1 >= MAX_UNTIL_RESEED || !is_empty_from(process, counts, 16) ||
        !is_empty_from(process, cipher, CIPHER_BYTES + BUFFER_BYTES))
        return true;
    return poke(process, counts + 8, &(uint64_t){0}, 8);
}

static bool is_own_page(const struct process *process, uint64_t address) {
    const struct mapping *mapping = address % PAGE_BYTES == 0 && address >> 32 ? mapping_at(process, address) : NULL;
    return mapping && mapping->private_writable && mapping->written;
}

static bool look(struct process *process, const struct page *page) {
    for (size_t i = 0; page->is_static && i < PAGE_WORDS; i++) {
        uint64_t first = page->words[i];
        if (!is_own_page(process, first)) continue;
        uint64_t second = peek_word(process, page->address + (i + 1) * 8);
        if (is_own_page(process, second) && !(expire(process, first, second) && expire(process, second, first)))
            return false;
    }
    return true;
}

const struct recogniser bsd_generators = {.look = look};
