/* Reads the fields of a frame. Reading past the end yields zeros and sets `bad`. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/ioctl.h>

struct reader {
    uint8_t *at;
    size_t left;
    bool bad;
};

uint8_t read_u8(struct reader *in);
uint32_t read_u32(struct reader *in);
uint64_t read_u64(struct reader *in);
const void *read_bytes(struct reader *in, size_t count);
struct winsize read_terminal_size(struct reader *in);

/* Fails the request if a field was missing. To be asked before any of them is acted on. */
bool is_whole(const struct reader *in);

/* Points into the frame, so it is valid until the next one. */
char *read_text(struct reader *in);

/* A NULL-ended array with `spare` more NULL slots. The caller frees the array, not the texts. */
char **read_texts(struct reader *in, size_t spare);
