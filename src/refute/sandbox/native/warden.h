/* What the parts of the warden share. warden.c has the theory of operation. */
#ifndef REFUTE_WARDEN_H
#define REFUTE_WARDEN_H

#define _GNU_SOURCE
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))
#define MAX_READABLE 1024
#define SCRATCH_BYTES (512LL << 20)
#define SCRATCH_FILES 4096
#define LOW_DESCRIPTORS 10 /* kept free for what a program is given */

/* The layout of these two records is repeated in warden.py. */
enum command { RUN, QUERY, END };
enum option { OWNS_SIGNALS = 1, BUILDS = 2, SERVES = 4, EXECUTES_FILE = 8 };
struct request {
    int64_t command, options;
    int64_t time_us, memory, output, processes;
    int64_t variables; /* how many leading strings are NAME=VALUE; the rest are arguments */
    char strings[16384];
};

enum reply_kind { READY, USAGE, DONE, FAILED };
enum stop { NOT_STOPPED, TIME, MEMORY, OUTPUT, PROCESSES, STALLED, ENDED };
struct reply {
    int64_t kind, stop, status, cpu_us, asleep_us, awake, tasks;
    char text[4096]; /* the end of the program's standard error, or our own error */
};

struct config {
    char folder[4096], scratch[4200], files[4200];
    bool namespaces, confined;
    char *readable[MAX_READABLE];
    int readable_count;
};

struct usage {
    int64_t cpu_us, memory, tasks;
    bool awake;
};

/* warden.c */
void read_config(struct config *config);
void must(bool worked, const char *step);
const struct request *serve(int64_t *size);

/* confine.c */
void enter_namespaces(void);
void enter_empty_root(const struct config *config);
void open_readable(const struct config *config);
void restrict_files(const struct config *config, bool builds, const int *passed, int count);
void drop_capabilities(void);

/* filter.c */
void filter_everyone(void);
void filter_program(bool owns_signals);

/* measure.c */
struct usage measure_group(pid_t group);
bool scratch_overflows(const char *path);
bool empty_folder(const char *path);

#endif
