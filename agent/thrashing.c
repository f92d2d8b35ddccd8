#include "thrashing.h"

#include <fcntl.h>
#include <linux/perf_event.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "util.h"
#include "workload.h"

enum { FAULTS_PER_SIGNAL = 8, PAGE_BYTES = 4096, LITTLE_CACHE = 16 << 20, NO_CACHE = 1 << 20, STRIKES = 2 };

/* A guest can also reclaim for ever within one fault, which is then never counted. */
enum { ROUTINE_CHECK_SECONDS = 15 };

/* In bytes. The last two are totals since the boot. */
struct sample {
    long cache, undroppable, scanned, read_again;
};

static struct sample last;
static bool watching;
static int strikes;

void thrashing_init(void) {
    /* The list of all processes takes seconds on a serial console. */
    write_file("/proc/sys/vm/oom_dump_tasks", "0");
    struct perf_event_attr faults = {.size = sizeof faults,
                                     .type = PERF_TYPE_SOFTWARE,
                                     .config = PERF_COUNT_SW_PAGE_FAULTS_MAJ,
                                     .sample_period = FAULTS_PER_SIGNAL};
    for (int cpu = 0, counter;
         (counter = syscall(SYS_perf_event_open, &faults, -1, cpu, -1, PERF_FLAG_FD_CLOEXEC)) >= 0; cpu++) {
        fcntl(counter, F_SETOWN, getpid());
        fcntl(counter, F_SETFL, O_ASYNC);
    }
    alarm(ROUTINE_CHECK_SECONDS);
}

static struct sample take_sample(void) {
    char text[4096] = "\n";
    read_file_at(workload_cgroup(), "memory.stat", text + 1, sizeof text - 1);
    return (struct sample){
        number_after(text, "\ninactive_file ") + number_after(text, "\nactive_file "),
        number_after(text, "\ninactive_anon ") + number_after(text, "\nactive_anon ") + number_after(text, "\nkernel "),
        number_after(text, "\npgscan ") * PAGE_BYTES, number_after(text, "\nworkingset_refault_file ") * PAGE_BYTES};
}

void thrashing_suspect(void) {
    if (watching) return;
    watching = true;
    last.scanned = -1;
    alarm(1);
}

void thrashing_forget(void) {
    alarm(ROUTINE_CHECK_SECONDS);
    watching = false;
    strikes = 0;
}

/* Heavy reading reclaims too. But then the cache is not gone, nor all of it dropped and read back again and again. */
void thrashing_check(void) {
    struct sample now = take_sample();
    if (now.scanned == last.scanned || now.scanned == 0) return thrashing_forget();
    if (!watching) return thrashing_suspect();
    bool starved = now.cache < LITTLE_CACHE && 8 * now.cache < now.undroppable;
    bool stuck = now.cache < NO_CACHE || now.read_again - last.read_again > 2 * now.cache;
    strikes = last.scanned >= 0 && starved && stuck ? strikes + 1 : 0;
    if (strikes == STRIKES) {
        write_file("/proc/sysrq-trigger", "f");
        strikes = 0;
    }
    last = now;
    alarm(1);
}
