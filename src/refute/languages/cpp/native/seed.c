/* Linked into C and C++ generators, so that all their randomness follows from one seed.
 *
 * The linker's --wrap sends here each call from which a generator could take a seed: the clocks,
 * the process id and the entropy sources. A constant seed in the generator's code is untouched.
 * The first readings of a clock are made up. Later ones add the time that really passed, so that
 * a loop which waits for the clock still ends when it should. guest/seed.py does the same.
 */
#define _GNU_SOURCE
#include <stdint.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

#define MADE_UP_READINGS 16
#define BILLION 1000000000LL

static uint64_t state;
static int64_t epoch_ns, started_ns, readings;
static int process_id = 2;
static void *volatile heap_shift;

static uint64_t draw(void) { /* SplitMix64 */
    uint64_t z = state += 0x9e3779b97f4a7c15;
    z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
    z = (z ^ z >> 27) * 0x94d049bb133111eb;
    return z ^ z >> 31;
}

static int64_t real_ns(void) {
    struct timespec now;
    syscall(SYS_clock_gettime, CLOCK_MONOTONIC, &now);
    return now.tv_sec * BILLION + now.tv_nsec;
}

void refute_seed(uint64_t seed) {
    state = seed;
    epoch_ns = BILLION * BILLION + draw() % (BILLION * BILLION);
    started_ns = real_ns();
    process_id = 2 + draw() % 4000000;
    srand(draw());
    heap_shift = malloc(draw() % 100000); /* some take their seed from the address of `new char` */
}

static int64_t elapsed_ns(void) {
    return ++readings <= MADE_UP_READINGS ? 1000 * readings : real_ns() - started_ns + 16000;
}

unsigned long long refute_rdtsc(void) { return epoch_ns + elapsed_ns(); }

int __wrap_clock_gettime(clockid_t which, struct timespec *into) {
    (void)which;
    int64_t now = refute_rdtsc();
    *into = (struct timespec){now / BILLION, now % BILLION};
    return 0;
}

int __wrap_gettimeofday(struct timeval *into, void *zone) {
    (void)zone;
    int64_t now = refute_rdtsc();
    *into = (struct timeval){now / BILLION, now % BILLION / 1000};
    return 0;
}

time_t __wrap_time(time_t *into) {
    time_t now = refute_rdtsc() / BILLION;
    return into ? *into = now : now;
}

/* Programs compare this clock with a fixed time, so it has to start near zero. */
clock_t __wrap_clock(void) { return epoch_ns % 50000 + elapsed_ns() / 1000; }

pid_t __wrap_getpid(void) { return process_id; }

int __wrap_getentropy(void *into, size_t size) {
    for (size_t i = 0; i < size; i++) ((char *)into)[i] = draw();
    return 0;
}

ssize_t __wrap_getrandom(void *into, size_t size, unsigned flags) {
    (void)flags;
    return __wrap_getentropy(into, size) + size;
}

/* std::random_device::_M_getval() */
unsigned __wrap__ZNSt13random_device9_M_getvalEv(void *device) {
    (void)device;
    return draw();
}
