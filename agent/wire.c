#include "wire.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "util.h"

const void *read_bytes(struct reader *in, size_t count) {
    if (count > in->left) {
        in->bad = true;
        return NULL;
    }
    const void *bytes = in->at;
    in->at += count;
    in->left -= count;
    return bytes;
}

static uint64_t read_number(struct reader *in, size_t size) {
    uint64_t value = 0;
    const void *bytes = read_bytes(in, size);
    if (bytes) memcpy(&value, bytes, size);
    return value;
}

uint8_t read_u8(struct reader *in) { return read_number(in, 1); }
uint32_t read_u32(struct reader *in) { return read_number(in, 4); }
uint64_t read_u64(struct reader *in) { return read_number(in, 8); }

struct winsize read_terminal_size(struct reader *in) {
    uint32_t rows = read_u32(in), columns = read_u32(in);
    return (struct winsize){.ws_row = rows, .ws_col = columns};
}

bool is_whole(const struct reader *in) {
    errno = 0;
    return !in->bad || fail("the request is malformed");
}

char *read_text(struct reader *in) {
    char *text = (char *)in->at;
    return read_bytes(in, strnlen(text, in->left) + 1) ? text : "";
}

char **read_texts(struct reader *in, size_t spare) {
    uint32_t count = read_u32(in);
    if (count > in->left) {
        in->bad = true;
        count = 0;
    }
    char **texts = calloc(count + spare + 1, sizeof *texts);
    if (!texts) die("allocate");
    for (uint32_t i = 0; i < count; i++) texts[i] = read_text(in);
    return texts;
}
