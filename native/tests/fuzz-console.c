/* Feeds the keeper a guest's console in pieces: it must end the VM on the last words, and on nothing else. */
#define main keeper_main
#include "../keeper/main.c"
#undef main
#include "fuzz.h"

enum { ROUNDS = 30000, KEPT_BYTES = 255 };

static const char WORDS[] = "reboot: System halted";

/* A line counts up to its first zero, and as far as the keeper holds it. */
static bool has_last_words(void) {
    char *at = (char *)sample.bytes, *end = at + sample.length;
    for (char *stop; (stop = memchr(at, '\n', end - at)); at = stop + 1) {
        if (memmem(at, strnlen(at, stop - at < KEPT_BYTES ? stop - at : KEPT_BYTES), WORDS, strlen(WORDS))) return true;
    }
    return false;
}

int main(void) {
    fuzz_begin();
    vmm = getpid();
    plan.last_words[plan.last_words_count++] = WORDS;
    for (int round = 0; round < ROUNDS; round++) {
        sample.length = 0;
        add_run('.', rand() % 300);
        add(WORDS, strlen(WORDS));
        add("\r\n", 2);
        damage();
        add("\n", 1);
        char *bytes = (char *)exact_copy();
        size_t first = rand() % sample.length;
        guest_finished = false;
        listen_for_last_words(bytes, first);
        listen_for_last_words(bytes + first, sample.length - first);
        CHECK(guest_finished == has_last_words());
        free(bytes);
    }
    fuzz_end(ROUNDS);
}
