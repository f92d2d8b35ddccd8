/* Gives the keeper plans, whole and damaged. It must take each within its tables, or refuse it. */
#include <setjmp.h>

#include "../keeper/plan.c"
#include "fuzz.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"

enum { ROUNDS = 10000 };

static jmp_buf refused;

void die(const char *step) { longjmp(refused, 1); }
int out_of_the_way(int descriptor) { return descriptor; }
int listen_at(const char *name) { return strlen(name); }
int PRETEND(open)(const char *path, int flags) { return strlen(path) - 1; }
int PRETEND(socketpair)(int family, int type, int protocol, int ends[2]) { return ends[0] = ends[1] = 0; }

static void add_words(const char *words, int times) {
    while (times-- > 0) add_text(words);
}

/* Returns whether it was taken. */
static bool parse(char **arguments) {
    struct plan plan = {0};
    if (setjmp(refused)) return false;
    plan_parse(arguments, &plan);
    return true;
}

int main(void) {
    static char *arguments[sizeof sample.bytes + 1];
    static int taken;
    fuzz_begin();
    for (int round = 0; round < ROUNDS; round++) {
        sample.length = 0;
        add_text("vmm 1 a 1 A=b restart 2 a b 0");
        for (int parts = rand() % 6; parts > 0; parts--) {
            const char *words = ANY_TEXT("helper 1 a 0 guard", "helper-inside 1 a 0", "companion 1 a 0 2 a", "socket a",
                                         "sysctl a 1", "tap a b c 24 1500", "file a", "lock-shared a", "pages 9 spare",
                                         "last-words a", "jail read a", "layered 2 a b", "user 1 cgroup a",
                                         "processor 1023", "rehearse", "vmm 2147483647", "vmm 999999999");
            add_words(words, one_in(8) ? rand() % 300 : 1);
        }
        damage();
        add_text("");
        char *text = (char *)exact_copy(), **next = arguments;
        for (size_t at = 0; at < sample.length; at++) text[at] = text[at] == ' ' ? 0 : text[at];
        for (size_t at = 0; at < sample.length - 1; at += strlen(text + at) + 1) *next++ = text + at;
        *next = NULL;
        taken += parse(arguments);
        free(text);
    }
    CHECK(taken > ROUNDS / 10);
    fuzz_end(ROUNDS);
}
