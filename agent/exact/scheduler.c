/*
 * Stalls threads at points that the seed chooses. One processor alone would hardly ever switch threads in the middle of
 * a short critical section. The points are samples of each service's processor time, so an idle one costs nothing, and
 * they lie in user code, so no system call is cut short. After each order the gaps between them begin short and double.
 * So an operation meets a few stalls, whether it takes microseconds or seconds.
 */
#include <linux/perf_event.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "exact.h"

enum { PAGE_BYTES = 4096, SHORTEST_NANOS = 10000, STALL_SCALES = 8, STEADY_GAP_NANOS = 8000000 };

static struct sampler {
    struct handler handler;
    int event;
    struct perf_event_mmap_page *ring;
    uint64_t generator, mean_gap;
    /* The next sample is for a fault, which holds that thread until it is healed. */
    bool holds_next;
} samplers[MAX_SERVICES];

static uint64_t longest_stall;
static uint32_t spared;

/* SplitMix64. */
static uint64_t draw(struct sampler *sampler) {
    uint64_t bits = sampler->generator += 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return bits ^ bits >> 31;
}

/* Zero stands for never. */
static void sample_after(const struct sampler *sampler, uint64_t nanos) {
    if (nanos) ioctl(sampler->event, (int)PERF_EVENT_IOC_PERIOD, &(uint64_t){nanos + SHORTEST_NANOS});
    ioctl(sampler->event, nanos ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE, 0);
}

static void plan_next(struct sampler *sampler) {
    bool stalls = longest_stall && !(spared >> (sampler - samplers) & 1);
    if (!sampler->holds_next) sample_after(sampler, stalls ? 1 + draw(sampler) % (2 * sampler->mean_gap) : 0);
    /* Each stall empties the emulator's TLB. From here on they cost little, and leave a busy thread a quarter of its
     * speed. */
    if (sampler->mean_gap < STEADY_GAP_NANOS) sampler->mean_gap *= 2;
}

/* The thread of the newest sample, or zero. Every field of a record is a multiple of eight bytes long. */
static pid_t take_samples(const struct sampler *sampler) {
    const char *records = (char *)sampler->ring + PAGE_BYTES;
    pid_t thread = 0;
    uint64_t head = __atomic_load_n(&sampler->ring->data_head, __ATOMIC_ACQUIRE);
    for (uint64_t at = sampler->ring->data_tail; at < head;) {
        const struct perf_event_header *header = (const void *)(records + at % PAGE_BYTES);
        if (header->type == PERF_RECORD_SAMPLE) thread = ((const pid_t *)(records + (at + 8) % PAGE_BYTES))[1];
        at += header->size;
    }
    __atomic_store_n(&sampler->ring->data_tail, head, __ATOMIC_RELEASE);
    return thread;
}

static void sampled(struct handler *self) {
    struct sampler *sampler = (struct sampler *)self;
    int service = sampler - samplers;
    pid_t thread = take_samples(sampler);
    if (thread <= 0) return;
    if (sampler->holds_next) {
        sampler->holds_next = !tracing_stall(service, thread, UNTIL_RELEASED);
    } else if (longest_stall) {
        /* Short and long stalls are equally common, since nobody knows the scale of the race. */
        uint64_t most = longest_stall >> draw(sampler) % STALL_SCALES;
        tracing_stall(service, thread, monotonic_nanos() + most / 2 + draw(sampler) % (most / 2 + 1));
    }
    plan_next(sampler);
}

/* A service that the machine lacks gets none. */
static bool open_sampler(struct sampler *sampler) {
    int cgroup = sampler->ring ? -1 : services_open_cgroup(sampler - samplers, ".");
    if (cgroup < 0) return true;
    struct perf_event_attr settings = {.type = PERF_TYPE_SOFTWARE,
                                       .size = sizeof settings,
                                       .config = PERF_COUNT_SW_CPU_CLOCK,
                                       .sample_period = SHORTEST_NANOS,
                                       .sample_type = PERF_SAMPLE_TID,
                                       .disabled = 1,
                                       .exclude_kernel = 1,
                                       .wakeup_events = 1};
    sampler->handler.ready = sampled;
    sampler->event =
        syscall(SYS_perf_event_open, &settings, cgroup, 0, -1, PERF_FLAG_PID_CGROUP | PERF_FLAG_FD_CLOEXEC);
    close(cgroup);
    sampler->ring = mmap(NULL, 2 * PAGE_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED, sampler->event, 0);
    if (sampler->ring == MAP_FAILED) return fail("sample a service's threads");
    loop_watch(sampler->event, &sampler->handler, EPOLLIN);
    return true;
}

bool scheduler_perturb(struct reader *fields) {
    uint64_t seed = read_u64(fields);
    longest_stall = read_u64(fields);
    spared = read_u32(fields);
    for (struct sampler *sampler = samplers; sampler < samplers + MAX_SERVICES; sampler++) {
        if (!open_sampler(sampler)) return false;
        if (!sampler->ring) break;
        sampler->generator = seed;
        seed = draw(sampler);
        sampler->generator = ~seed;
        sampler->mean_gap = SHORTEST_NANOS;
        plan_next(sampler);
    }
    return true;
}

bool scheduler_hold_thread(struct reader *fields) {
    int service = read_u8(fields) % MAX_SERVICES;
    uint64_t after = read_u64(fields);
    struct sampler *sampler = &samplers[service];
    if (!open_sampler(sampler)) return false;
    sampler->holds_next = after != 0;
    if (after) {
        sample_after(sampler, after);
    } else {
        tracing_release(service);
        plan_next(sampler);
    }
    return true;
}
