// Outputs that appear whole or not at all.
#include "outputs/staging.h"

#include "formats/elements.h"
#include "formats/files.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static staged_file *unfinished;
static sigset_t fatal_signals;

// A thread, unlike a handler, can take the lock. It keeps it, so no new file appears.
static void *await_signal(void *unused) {
    int number;
    sigwait(&fatal_signals, &number);
    pthread_mutex_lock(&lock);
    for (const staged_file *file = unfinished; file; file = file->next) unlink(file->temporary);
    pthread_sigmask(SIG_UNBLOCK, &fatal_signals, NULL);
    raise(number);
    return unused;
}

void guard_staged_files(void) {
    // These two then come back as errors from the write.
    signal(SIGXFSZ, SIG_IGN);
    signal(SIGPIPE, SIG_IGN);
    static const int numbers[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGXCPU};
    sigemptyset(&fatal_signals);
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        struct sigaction current;
        sigaction(numbers[i], NULL, &current);
        if (current.sa_handler != SIG_IGN) sigaddset(&fatal_signals, numbers[i]); // as under nohup
    }
    pthread_t thread;
    pthread_sigmask(SIG_BLOCK, &fatal_signals, NULL);
    if (pthread_create(&thread, NULL, await_signal, NULL))
        pthread_sigmask(SIG_UNBLOCK, &fatal_signals, NULL);
    else
        pthread_detach(thread);
}

static bool create_temporary(staged_file *file) {
    static unsigned serial;
    const int folder = (int)(basename(file->target) - file->target);
    do {
        free(file->temporary);
        if (asprintf(&file->temporary, "%.*s.skerry-%d-%u.part", folder, file->target, getpid(),
                     serial++) < 0) {
            file->temporary = NULL;
            return FAIL("out of memory");
        }
        file->stream = fopen(file->temporary, "w+xe");
    } while (!file->stream && errno == EEXIST);
    if (!file->stream) return write_failed();
    file->next = unfinished;
    unfinished = file;
    return true;
}

bool stage_file(staged_file *file, const char *path) {
    struct stat old;
    const bool exists = !stat(path, &old);
    *file = (staged_file){.target = exists ? realpath(path, NULL) : strdup(path)}; // follow a link
    if (exists && !S_ISREG(old.st_mode)) return FAIL("not a regular file");
    if (!file->target || (exists && access(path, W_OK))) return write_failed();
    pthread_mutex_lock(&lock);
    const bool created = create_temporary(file);
    pthread_mutex_unlock(&lock);
    if (created && exists) fchmod(fileno(file->stream), old.st_mode & 0777);
    return created;
}

bool finish_file(staged_file *file, bool complete) {
    if (file->stream) {
        if (fclose(file->stream) && complete) complete = write_failed();
        if (complete && rename(file->temporary, file->target)) complete = write_failed();
        if (!complete) unlink(file->temporary);
        pthread_mutex_lock(&lock);
        staged_file **link = &unfinished;
        while (*link != file) link = &(*link)->next;
        *link = file->next;
        pthread_mutex_unlock(&lock);
    }
    free(file->temporary);
    free(file->target);
    *file = (staged_file){0};
    return complete;
}

bool could_not_write(const char *path) {
    return FAIL("could not write %s: %s", path, failure_cause());
}
