/* Linked into an instrumented build. ../coverage.py has the other side.
 *
 * The compiler calls out at each block and comparison, and where behaviour is undefined. Calls from
 * library code are taken out of the assembly, and the return address of each other one is listed in
 * refute_sites. Each site has one byte of marks, and at the end those follow the program's output.
 *
 * In a fresh process, standard error names the site of the first undefined behaviour or crash.
 */
#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#ifdef __cplusplus
extern "C" {
#endif

struct site { uintptr_t address, is_block; };
extern const struct site refute_sites[];
extern const uintptr_t refute_site_count, refute_is_strict;

/* Calls are at least four bytes apart. Only the pages for the program's own code are touched. */
#define SLOTS (1 << 20)
#define SLOT(address) slots[(uintptr_t)(address) / 4 % SLOTS]
#define CALLER ((uintptr_t)__builtin_return_address(0))
static unsigned char slots[SLOTS], report[SLOTS];
static uintptr_t last_block;
static int has_reported;

void __sanitizer_cov_trace_pc(void) {
    last_block = CALLER;
    SLOT(last_block) += SLOT(last_block) < 255;
}

/* Equal; less or greater by one, by a little or by much. */
static void compare(uintptr_t site, long double one, long double other, long double unit) {
    long double gap = one < other ? other - one : one - other;
    int mark = gap == 0 ? 1 : (gap <= unit ? 2 : gap <= 16 ? 4 : 8) << (one < other ? 3 : 0);
    SLOT(site) |= mark;
}
#define COMPARE(name, type, unit) \
    void __sanitizer_cov_trace_##name(type one, type other) { compare(CALLER, one, other, unit); }
#define COMPARE_WHOLE(size, type) COMPARE(cmp##size, type, 1) COMPARE(const_cmp##size, type, 1)
COMPARE_WHOLE(1, int8_t) COMPARE_WHOLE(2, int16_t) COMPARE_WHOLE(4, int32_t)
COMPARE_WHOLE(8, int64_t) COMPARE(cmpf, float, 1e-4) COMPARE(cmpd, double, 1e-7)

static void report_site(uintptr_t address) {
    if (has_reported++) return;
    char text[] = "\nrefute: site 0000000\n";
    uintptr_t i = 0;
    while (i < refute_site_count && refute_sites[i].address != address) i++;
    for (char *digit = text + sizeof text - 3; i; i /= 10) *digit-- += i % 10;
    syscall(SYS_write, 2, text, sizeof text - 1);
}

void refute_undefined(void) {
    SLOT(CALLER) = 1;
    report_site(CALLER);
    if (refute_is_strict) syscall(SYS_exit_group, 1);
}

static void on_crash(int signal) {
    report_site(last_block);
    syscall(SYS_exit_group, 128 + signal);
}

/* The fork server has handlers of its own. */
__attribute__((constructor(102))) static void watch_for_crashes(void) {
    if (getenv("REFUTE_ROUNDS")) return;
    static char room[1 << 16];
    stack_t own;
    own.ss_sp = room, own.ss_flags = 0, own.ss_size = sizeof room;
    sigaltstack(&own, NULL);
    struct sigaction action;
    memset(&action, 0, sizeof action);
    action.sa_handler = on_crash, action.sa_flags = SA_ONSTACK;
    const int crashes[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT};
    for (size_t i = 0; i < sizeof crashes / sizeof *crashes; i++) sigaction(crashes[i], &action, NULL);
}

/* A block's mark is one bit, for how often it ran: 1, 2, 3, to 7, to 15, to 31, to 127, or more. */
__attribute__((destructor(101))) static void print_marks(void) {
    for (uintptr_t i = 0; i < refute_site_count; i++) {
        int n = SLOT(refute_sites[i].address);
        int bit = n < 4 ? n - 1 : n < 8 ? 3 : n < 16 ? 4 : n < 32 ? 5 : n < 128 ? 6 : 7;
        report[i] = refute_sites[i].is_block && n ? 1 << bit : n;
    }
    syscall(SYS_write, 1, "\0marks\0", 7L);
    syscall(SYS_write, 1, report, refute_site_count);
}

#ifdef __cplusplus
}
#endif
