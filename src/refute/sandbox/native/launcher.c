/* Starts a warden: `launcher` for one that executes programs, or `launcher INTERPRETER ARGS...`
 * for one that lives in a Python interpreter.
 *
 * The first process makes the warden's folder, waits for the warden, and removes the folder. So
 * nothing stays on disk, however the warden or its owner ends.
 */
#include "warden.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

/* Codeforces gives 256 MiB, but many of its compilers make 32-bit frames, and ours are larger. */
#define STACK_BYTES (1ULL << 30)
#define LEAST_STACK_BYTES (256ULL << 20)

static struct site site;

/* Whatever the user's shell left in place would otherwise look like a program's failure. */
static void reset_inheritance(void) {
    struct rlimit stack, unlimited = {RLIM_INFINITY, RLIM_INFINITY};
    getrlimit(RLIMIT_STACK, &stack);
    errno = EPERM;
    must(stack.rlim_max >= LEAST_STACK_BYTES, "raise the stack to 256 MiB (see ulimit -Hs)");
    stack.rlim_cur = stack.rlim_max < STACK_BYTES ? stack.rlim_max : STACK_BYTES;
    must(setrlimit(RLIMIT_STACK, &stack) == 0, "raise the stack");
    must(setrlimit(RLIMIT_DATA, &unlimited) == 0, "lift the limit on data (see ulimit -d)");
    setrlimit(RLIMIT_CPU, &unlimited); /* if it stays, its signal counts as one from outside */
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    for (int number = 1; number < NSIG; number++) signal(number, SIG_DFL);
    umask(022);
    while (fcntl(LOW_DESCRIPTORS - 1, F_GETFD) < 0) must(dup(0) >= 0, "reserve descriptors");
}

static void execute_requests(void) {
    int64_t size;
    const struct request *request = serve(&size);
    static char *arguments[sizeof request->strings + 1];
    int count = 0, variables = request->variables;
    for (char *at = (char *)request->strings; at < request->strings + size; at += strlen(at) + 1) {
        if (variables-- > 0) putenv(at);
        else arguments[count++] = at;
    }
    signal(SIGPIPE, SIG_DFL);
    if (request->options & EXECUTES_FILE) {
        fcntl(3, F_SETFD, FD_CLOEXEC);
        fexecve(3, arguments, environ);
    } else {
        execv(arguments[0], arguments);
    }
    must(false, arguments[0]);
}

int main(int argc, char **argv) {
    read_site(&site);
    reset_inheritance();
    signal(SIGPIPE, SIG_IGN);
    if (site.namespaces) enter_namespaces();
    must(mkdir(site.folder, 0700) == 0, site.folder);
    /* The lock tells a later run that this folder is in use, and not left by a power cut. */
    int lock = open(site.folder, O_RDONLY | O_CLOEXEC);
    flock(lock, LOCK_EX);
    pid_t warden = fork();
    if (warden == 0) {
        close(lock);
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        must(mkdir(site.files, 0700) == 0 && mkdir(site.scratch, 0700) == 0, site.folder);
        if (site.namespaces) enter_empty_root(&site);
        if (argc == 1) execute_requests();
        execv(argv[1], argv + 1);
        must(false, argv[1]);
    }
    int failure = errno;
    while (warden > 0 && waitpid(warden, NULL, 0) < 0 && errno == EINTR) continue;
    empty_folder(site.folder);
    rmdir(site.folder);
    errno = failure;
    must(warden > 0, "start a process");
    return 0;
}
