/* What a program can see: namespaces with an empty root where the kernel allows, and Landlock. */
#include "warden.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/capability.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Kernel headers are often older than the kernel, so Landlock's interface is spelled out here. */
enum { CREATE_RULESET = 444, ADD_RULE = 445, RESTRICT_SELF = 446 };
enum {
    EXECUTE = 1 << 0, WRITE_FILE = 1 << 1, READ_FILE = 1 << 2, READ_DIR = 1 << 3,
    MAKE_CHAR = 1 << 6, MAKE_BLOCK = 1 << 11, TRUNCATE = 1 << 14,
    FILE_RIGHTS = EXECUTE | WRITE_FILE | READ_FILE | TRUNCATE,
    READ = EXECUTE | READ_FILE | READ_DIR,
    CHANGE = 0x7fff & ~(MAKE_CHAR | MAKE_BLOCK),
};
struct ruleset { uint64_t files, network, scopes; };
struct __attribute__((packed)) rule { uint64_t rights; int32_t path; };

/* Any id but 0 will do: that one would get its capabilities back when it executes a program. */
#define INNER_ID 1000

static const char *const DEVICES[] = {"/dev/null", "/dev/urandom", "/dev/random"};
static struct ruleset handled;
static struct rule rules[MAX_READABLE + COUNT(DEVICES)];
static int rule_count;

static void write_text(const char *path, const char *text) {
    int file = open(path, O_WRONLY);
    must(file >= 0 && write(file, text, strlen(text)) >= 0, path);
    close(file);
}

void enter_namespaces(void) {
    char user[64], group[64];
    snprintf(user, sizeof user, "%d %u 1", INNER_ID, geteuid());
    snprintf(group, sizeof group, "%d %u 1", INNER_ID, getegid());
    must(unshare(CLONE_NEWUSER | CLONE_NEWPID | CLONE_NEWNET | CLONE_NEWIPC | CLONE_NEWUTS) == 0,
         "create namespaces");
    write_text("/proc/self/setgroups", "deny");
    write_text("/proc/self/uid_map", user);
    write_text("/proc/self/gid_map", group);
}

/* Makes the absolute `path` under the working folder, as a folder or as an empty file. */
static void make_path(const char *path, bool folder) {
    char partial[4200];
    snprintf(partial, sizeof partial, "%s", path + 1);
    for (char *slash = partial; (slash = strchr(slash, '/')); *slash++ = '/') {
        *slash = '\0';
        mkdir(partial, 0755);
    }
    if (folder) mkdir(partial, 0755);
    else mknod(partial, S_IFREG | 0644, 0);
}

static void bind_mount(const char *path) {
    struct stat found;
    must(stat(path, &found) == 0, path);
    make_path(path, S_ISDIR(found.st_mode));
    must(mount(path, path + 1, NULL, MS_BIND | MS_REC, NULL) == 0, path);
}

/* Paths keep their names in the new root, so that nothing else needs to know about it. */
void enter_empty_root(const struct config *config) {
    char options[64];
    snprintf(options, sizeof options, "size=%lld,nr_inodes=%d", 2 * SCRATCH_BYTES,
             2 * (SCRATCH_FILES + MAX_READABLE));
    must(unshare(CLONE_NEWNS) == 0, "create a mount namespace");
    must(mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL) == 0, "make mounts private");
    must(mount("tmpfs", config->scratch, "tmpfs", MS_NOSUID, options) == 0, "mount a new root");
    must(chdir(config->scratch) == 0, "enter the new root");
    make_path(config->scratch, true);
    bind_mount(config->files);
    for (int i = 0; i < config->readable_count; i++) bind_mount(config->readable[i]);
    for (size_t i = 0; i < COUNT(DEVICES); i++) bind_mount(DEVICES[i]);
    must(symlink("/proc/self/fd", "dev/fd") == 0 && symlink("fd/0", "dev/stdin") == 0 &&
         symlink("fd/1", "dev/stdout") == 0 && symlink("fd/2", "dev/stderr") == 0, "fill /dev");
    make_path("/proc", true);
    must(mount("proc", "proc", "proc", MS_NOSUID | MS_NODEV | MS_NOEXEC, NULL) == 0, "mount /proc");
    must(syscall(SYS_pivot_root, ".", ".") == 0 && umount2(".", MNT_DETACH) == 0, "change root");
    must(chdir("/") == 0, "enter the new root");
}

static struct rule open_rule(const char *path, uint64_t rights) {
    struct stat found;
    int file = open(path, O_PATH | O_CLOEXEC);
    must(file >= 0 && fstat(file, &found) == 0, path);
    return (struct rule){rights & (S_ISDIR(found.st_mode) ? handled.files : FILE_RIGHTS), file};
}

void open_readable(const struct config *config) {
    long version = syscall(CREATE_RULESET, NULL, 0, 1);
    must(version >= 1, "Landlock is not available");
    int rights = version >= 5 ? 16 : version >= 3 ? 15 : version == 2 ? 14 : 13;
    handled = (struct ruleset){(1 << rights) - 1, version >= 4 ? 3 : 0, version >= 6 ? 3 : 0};
    for (int i = 0; i < config->readable_count; i++)
        rules[rule_count++] = open_rule(config->readable[i], READ);
    for (size_t i = 0; i < COUNT(DEVICES); i++)
        rules[rule_count++] = open_rule(DEVICES[i], i ? READ_FILE : READ_FILE | WRITE_FILE);
}

static void add_and_close(int ruleset, struct rule rule) {
    must(syscall(ADD_RULE, ruleset, 1, &rule, 0) == 0, "add a Landlock rule");
    close(rule.path);
}

void restrict_files(const struct config *config, bool builds, const int *passed, int count) {
    int ruleset = syscall(CREATE_RULESET, &handled, sizeof handled, 0);
    must(ruleset >= 0, "create a Landlock ruleset");
    for (int i = 0; i < rule_count; i++) add_and_close(ruleset, rules[i]);
    add_and_close(ruleset, open_rule(config->scratch, CHANGE));
    add_and_close(ruleset, open_rule(config->files, builds ? CHANGE : READ));
    /* This fails for files in memory and for sockets, which Landlock does not restrict. */
    for (int i = 0; i < count; i++)
        syscall(ADD_RULE, ruleset, 1, &(struct rule){EXECUTE | READ_FILE, passed[i]}, 0);
    must(syscall(RESTRICT_SELF, ruleset, 0) == 0, "apply Landlock");
    close(ruleset);
}

void drop_capabilities(void) {
    struct __user_cap_header_struct header = {_LINUX_CAPABILITY_VERSION_3, 0};
    struct __user_cap_data_struct none[2] = {{0}};
    must(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0, "forbid new privileges");
    must(syscall(SYS_capset, &header, none) == 0, "drop capabilities");
}
