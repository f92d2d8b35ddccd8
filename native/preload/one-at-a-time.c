/*
 * A part of lockstep.so. It lets only one of QEMU's two threads run at a time: the processor's or the main loop's.
 *
 * When the guest is idle, the main loop moves its clock on to the next timer. But a processor counts as idle a moment
 * before it has added its last instructions to that clock. A main loop that happened to wake in that moment would move
 * it too far, by some nanoseconds, and the run would go another way.
 */
#include "one-at-a-time.h"

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/syscall.h>
#include <unistd.h>

/* glibc has it, and musl's headers do not. */
int pthread_cond_clockwait(pthread_cond_t *, pthread_mutex_t *, clockid_t, const struct timespec *);

static sem_t baton;
static atomic_bool main_loop_waits, main_loop_wants_baton;

#define PER_THREAD static __thread __attribute__((tls_model("initial-exec")))
PER_THREAD bool has_baton, is_main_loop;
/* The processor's thread waits on none but QEMU's one big lock. */
PER_THREAD pthread_mutex_t *big_lock;

static __attribute__((constructor)) void begin(void) {
    sem_init(&baton, 0, 1);
    is_main_loop = true;
}

void baton_take(void) {
    if (is_main_loop) main_loop_wants_baton = true;
    while (sem_wait(&baton) < 0) continue;
    if (is_main_loop) main_loop_wants_baton = false;
    has_baton = true;
}

void baton_release(void) {
    if (has_baton) sem_post(&baton);
    has_baton = false;
}

bool is_being_paused(void) { return main_loop_waits; }

int ppoll(struct pollfd *descriptors, nfds_t count, const struct timespec *timeout, const sigset_t *signals) {
    /* The kernel writes the time that is left. */
    struct timespec left = timeout ? *timeout : (struct timespec){0};
    baton_release();
    int result = syscall(SYS_ppoll, descriptors, count, timeout ? &left : NULL, signals, _NSIG / 8), error = errno;
    if (is_main_loop) baton_take();
    errno = error;
    return result;
}

/* The processor asks for the big lock only when its clock is right, and may then be waiting for the main loop's timers.
 */
int pthread_mutex_lock(pthread_mutex_t *mutex) {
    static int (*lock)(pthread_mutex_t *);
    if (!lock) lock = dlsym(RTLD_NEXT, "pthread_mutex_lock");
    if (has_baton && mutex == big_lock && main_loop_wants_baton) {
        baton_release();
        while (main_loop_wants_baton) sched_yield();
        baton_take();
    }
    return lock(mutex);
}

/* The processor waits here while it is idle or paused, and the main loop until the processor has paused. */
int pthread_cond_wait(pthread_cond_t *condition, pthread_mutex_t *mutex) {
    bool had_baton = has_baton;
    big_lock = mutex;
    if (is_main_loop) main_loop_waits = true;
    baton_release();
    int result = pthread_cond_clockwait(condition, mutex, CLOCK_MONOTONIC, &(struct timespec){.tv_sec = INT_MAX});
    if (is_main_loop) main_loop_waits = false;
    if (!had_baton) return result;
    /* Whoever has the baton may need the mutex. */
    pthread_mutex_unlock(mutex);
    baton_take();
    return pthread_mutex_lock(mutex);
}
