/* Added to a contestant's solution that opens files by name, and compiled in its language.
 *
 * These replace the C library's functions, through which file streams open files too. An input
 * file is standard input. An output file is written as usual, and at the exit it replaces standard
 * output unless it is empty. guest/named_files.py does the same.
 */
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#ifdef __cplusplus
#define REPLACES extern "C" __attribute__((used))
#else
#define REPLACES __attribute__((used))
#endif

static int answer = -1, standard_output = -1;

/* Whether the file's own name begins with the word, or has it after a dot, a dash or the like. */
static int has_word(const char *path, const char *word) {
    const char *name = strrchr(path, '/') ? strrchr(path, '/') + 1 : path, *at;
    if (!strncmp(path, "/dev/", 5) || !strncmp(path, "/proc/", 6)) return 0;
    for (at = name; *at; at++)
        if ((at == name || strchr("._-", at[-1])) && !strncasecmp(at, word, strlen(word))) return 1;
    return 0;
}

static int open_as(const char *path, const char *mode) {
    int flags = O_RDWR | O_CREAT | (*mode == 'a' ? O_APPEND : O_TRUNC), file;
    if (*mode == 'r') {
        file = open(path, strchr(mode, '+') ? O_RDWR : O_RDONLY);
        if (file >= 0 || !(has_word(path, "in") || has_word(path, "dat"))) return file;
        return open("/proc/self/fd/0", O_RDONLY);
    }
    if (!has_word(path, "out") && !has_word(path, "ans")) return open(path, flags, 0644);
    if (answer < 0) {
        answer = open(".answer", O_RDWR | O_CREAT | O_TRUNC | O_APPEND, 0644);
        standard_output = dup(1);
    } else if (*mode == 'w' && ftruncate(answer, 0)) {
        return -1;
    }
    return dup(answer);
}

REPLACES FILE *fopen(const char *path, const char *mode) {
    int file = open_as(path, mode);
    return file < 0 ? NULL : fdopen(file, mode);
}

REPLACES FILE *fopen64(const char *path, const char *mode) { return fopen(path, mode); }

/* The standard streams stay as they are, which keeps the program in persistent mode. */
REPLACES FILE *freopen(const char *path, const char *mode, FILE *stream) {
    int file;
    if (!path || stream == stdin || stream == stdout || stream == stderr) return stream;
    fflush(stream);
    if ((file = open_as(path, mode)) < 0 || dup2(file, fileno(stream)) < 0) return NULL;
    close(file);
    clearerr(stream);
    return stream;
}

__attribute__((destructor)) static void print_answer(void) {
    char part[4096];
    ssize_t size;
    if (answer < 0) return;
    fflush(NULL);
    if (lseek(answer, 0, SEEK_END) <= 0 || ftruncate(standard_output, 0)) return;
    lseek(answer, 0, SEEK_SET);
    lseek(standard_output, 0, SEEK_SET);
    while ((size = read(answer, part, sizeof part)) > 0)
        if (write(standard_output, part, size) != size) return;
}
