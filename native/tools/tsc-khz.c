/* Prints the rate of the processor's time stamp counter, in kHz. An emulated guest can hang measuring it itself. */
#include <stdint.h>
#include <stdio.h>
#include <time.h>

struct sample {
    uint64_t ticks, nanoseconds;
};

/* An emulator gives an x86-64 guest the host's counter, or where the host has none, its nanoseconds. */
static uint64_t read_counter(void) {
#ifdef __x86_64__
    return __builtin_ia32_rdtsc();
#else
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000000ULL + now.tv_nsec;
#endif
}

/* The reading whose two counter values lie closest together was not preempted. */
static struct sample take_sample(void) {
    struct sample best = {0};
    uint64_t narrowest = UINT64_MAX;
    for (int attempt = 0; attempt < 100; attempt++) {
        struct timespec now;
        uint64_t before = read_counter();
        clock_gettime(CLOCK_MONOTONIC, &now);
        uint64_t width = read_counter() - before;
        if (width >= narrowest) continue;
        narrowest = width;
        best = (struct sample){before + width / 2, now.tv_sec * 1000000000ULL + now.tv_nsec};
    }
    return best;
}

int main(void) {
    struct sample first = take_sample();
    nanosleep(&(struct timespec){.tv_nsec = 30000000}, NULL);
    struct sample second = take_sample();
    return printf("%.0f\n", 1e6 * (second.ticks - first.ticks) / (second.nanoseconds - first.nanoseconds)) < 0;
}
