/* Linked into a build with mutants. It reads their header, and prints what mutants.hpp has noted. */
#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>

long refute_mutant, refute_steps_left;
unsigned char refute_differs[REFUTE_MUTANTS + 1];
static long header[2];

[[noreturn]] void refute_give_up() {
    for (;;) syscall(SYS_exit_group, 1);
}

__attribute__((constructor(102))) static void read_header() {
    if (syscall(SYS_read, 0, header, sizeof header) != sizeof header) refute_give_up();
    refute_mutant = header[0], refute_steps_left = header[1];
}

__attribute__((destructor(101))) static void print_differences() {
    long steps = header[1] - refute_steps_left;
    if (refute_mutant) return;
    fflush(nullptr);
    syscall(SYS_write, 1, "\0marks\0", 7L);
    syscall(SYS_write, 1, &steps, sizeof steps);
    syscall(SYS_write, 1, refute_differs, sizeof refute_differs);
}
