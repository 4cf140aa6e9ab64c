/* What server.c and persistent.c share. Both are linked into a contestant's program, where a global
 * named `read` or `write` replaces the library's function, so they call the kernel by syscall(). */
#define _GNU_SOURCE
#include <stdint.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))

/* In the place of a wait status. */
enum { UNSUPPORTED = -1, NO_ROUND_YET = -2 };

/* Returns again whenever the program ends, with the program's wait status. */
int refute_checkpoint(void) __attribute__((returns_twice));

/* exit_group would only end the round. */
static inline void exit_server(int status) { syscall(SYS_exit, (long)status); }

static inline long checked(long result) {
    if (result < 0) exit_server(1);
    return result;
}

static inline void *map_zeros(void *at, size_t size) {
    long flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | (at ? MAP_FIXED : 0);
    long rights = PROT_READ | PROT_WRITE;
    return (void *)checked(syscall(SYS_mmap, at, size, rights, flags, -1L, 0L));
}
