// Runs many files at once, in bounded memory, and delivers them in order.
//
// On the CPU, one worker takes a file through all its steps while the pixels are in its cache. For
// a GPU, files that have been read wait until no more can be read, and then go as one batch.
//
// A reader claims memory once it has seen the header. When the budget is spent, it gives the file
// back, to be tried again later. The oldest file is never turned away, so the run always advances.
#include "pipeline/pipeline.h"

#include "pipeline/budget.h"
#include "pipeline/console.h"

#include <malloc.h>
#include <pthread.h>

enum {
    WINDOW = 256,         // files from the oldest undelivered one on that may be in progress
    FILES_PER_WORKER = 8, // the same on the CPU, where running ahead only piles up text
    MOST_WORKERS = 64,
    FULL_BATCH_BYTES = 512 << 20, // enough to hide the cost of a call; reading goes on meanwhile
};

typedef enum { QUEUED, BUSY, READ, COMPUTED, FINISHED } stage;

typedef struct pipeline pipeline;

typedef struct {
    job work;
    pipeline *line;
    stage stage;
    double held, needed; // bytes: claimed now, and known from a turned-away claim
    bool turned_away;
} slot;

struct pipeline {
    const settings *asked;
    const input_list *inputs;
    skerry_context *gpu_context;
    shared_files *files;
    int threads, workers, window;
    double budget;

    pthread_mutex_t lock;
    pthread_cond_t changed;
    console screen;
    size_t delivered;
    double held;
    int reading; // workers
    bool gpu_busy;
    slot slots[WINDOW];
};

// ---- Memory ----

static slot *slot_at(pipeline *line, size_t file) { return &line->slots[file % WINDOW]; }

static bool has_room(pipeline *line, const slot *asking, double bytes) {
    return asking == slot_at(line, line->delivered) || line->held + bytes <= line->budget;
}

static void hold(slot *owner, double bytes) {
    owner->line->held += bytes - owner->held;
    owner->held = bytes;
}

static bool claim(void *owner, double bytes) {
    slot *asking = owner;
    pipeline *line = asking->line;
    const double total = asking->held + bytes;
    if (total > line->asked->budget)
        return refuse_memory(line->asked, "it", total, line->asked->budget,
                             "only `label --memory SIZE` from NPY or raw to NPY or raw, with no "
                             "preview, can do with less");
    pthread_mutex_lock(&line->lock);
    asking->turned_away = !has_room(line, asking, bytes);
    if (asking->turned_away)
        asking->needed = total;
    else
        hold(asking, total);
    pthread_mutex_unlock(&line->lock);
    return !asking->turned_away || FAIL("no memory is free yet");
}

// ---- Steps. Each is entered and left with the lock held. ----

static void enqueue(pipeline *line, size_t file) {
    if (file >= line->inputs->count) return;
    slot *next = slot_at(line, file);
    *next = (slot){{line->asked, &line->inputs->files[file], claim, next}, line};
}

// Lists up to `most` of the oldest slots that are at a stage.
static size_t find_slots(pipeline *line, stage wanted, slot **found, size_t most) {
    const size_t end = MIN(line->delivered + line->window, line->inputs->count);
    size_t count = 0;
    for (size_t file = line->delivered; file < end && count < most; file++)
        if (slot_at(line, file)->stage == wanted) found[count++] = slot_at(line, file);
    return count;
}

static void append_job(shared_files *files, const job *finished) {
    for (table_kind kind = 0; kind < TABLE_KINDS; kind++) {
        const table_rows *part = &finished->tables[kind];
        if (table_path(finished->asked, kind))
            append_rows(&files->tables[kind], part->columns, part->count, part->rows.bytes,
                        part->rows.size, part->spilled);
    }
    const table_rows *draft = &finished->coco_draft;
    if (coco_path(finished->asked))
        append_draft(&files->coco, draft->rows.bytes, draft->rows.size, draft->spilled);
}

static void write_step(pipeline *line, slot *current) {
    current->stage = BUSY;
    pthread_mutex_unlock(&line->lock);
    format_results(&current->work);
    // Any other failure of a file that has changed is only a symptom.
    if (!check_inputs_unchanged(&current->work)) fail_job(&current->work);
    bool (*keep)(const job *) = line->asked->operation->keep;
    if (keep && !current->work.failed && !keep(&current->work)) fail_job(&current->work);
    write_job(&current->work);
    pthread_mutex_lock(&line->lock);
    size_t text_bytes = current->work.lines.size + current->work.coco_draft.rows.size;
    for (table_kind kind = 0; kind < TABLE_KINDS; kind++)
        text_bytes += current->work.tables[kind].rows.size;
    hold(current, (double)text_bytes);
    current->stage = FINISHED;
    while (line->delivered < line->inputs->count) {
        slot *oldest = slot_at(line, line->delivered);
        if (oldest->stage != FINISHED) break;
        job *finished = &oldest->work;
        if (!finished->failed) append_job(line->files, finished);
        show_job(&line->screen, finished);
        reset_job(finished);
        hold(oldest, 0);
        enqueue(line, WINDOW + line->delivered++);
    }
}

static int share_of_threads(pipeline *line) {
    slot *busy[MOST_WORKERS];
    const int sharing = (int)find_slots(line, BUSY, busy, MOST_WORKERS);
    return MAX(line->threads / MAX(sharing, 1), 1);
}

static void compute_on_cpu(pipeline *line, slot *current, skerry_context **context) {
    const int threads = share_of_threads(line);
    pthread_mutex_unlock(&line->lock);
    if (*context || !skerry_context_create(context)) {
        compute_jobs(*context, (job *[]){&current->work}, 1, threads);
    } else {
        set_failure("%s", skerry_error_message());
        fail_job(&current->work);
    }
    // A context keeps its scratch memory, and no worker may keep more than its share.
    if (current->held > line->budget / line->workers) {
        skerry_context_destroy(*context);
        *context = NULL;
    }
    pthread_mutex_lock(&line->lock);
}

static bool read_and_claim(const pipeline *line, slot *current, int threads) {
    job *work = &current->work;
    if (line->asked->memory) {
        double bytes = decoded_file_bytes(work->file->path);
        for (int i = 0; i < line->asked->intensity_count; i++)
            bytes += decoded_file_bytes(work->file->intensities[i]);
        if (!claim(current, bytes)) return false;
    }
    if (!read_job(work)) return false;
    work->spare_memory = line->asked->budget - current->held;
    const int at_once =
        line->asked->on_gpu ? (int)MIN((size_t)line->window, line->inputs->count) : line->workers;
    return prepare_table(work, at_once, threads);
}

static void read_step(pipeline *line, slot *current, skerry_context **context) {
    current->stage = BUSY;
    current->turned_away = false;
    line->reading++;
    const int threads = share_of_threads(line);
    pthread_mutex_unlock(&line->lock);
    if (!read_and_claim(line, current, threads)) fail_job(&current->work);
    if (current->turned_away) reset_job(&current->work);
    pthread_mutex_lock(&line->lock);
    line->reading--;
    if (current->turned_away) {
        hold(current, 0);
        current->stage = QUEUED;
    } else if (line->asked->on_gpu) {
        current->stage = READ;
    } else {
        compute_on_cpu(line, current, context);
        write_step(line, current);
    }
}

// Gives false if the batch should wait for more files.
static bool batch_step(pipeline *line, bool more_to_read) {
    slot *waiting[WINDOW];
    job *jobs[WINDOW];
    const size_t count = line->gpu_busy ? 0 : find_slots(line, READ, waiting, WINDOW);
    double bytes = 0;
    for (size_t i = 0; i < count; i++) bytes += waiting[i]->held;
    if (!count || (more_to_read && bytes < FULL_BATCH_BYTES)) return false;
    for (size_t i = 0; i < count; i++) {
        waiting[i]->stage = BUSY;
        jobs[i] = &waiting[i]->work;
    }
    line->gpu_busy = true;
    pthread_mutex_unlock(&line->lock);
    compute_jobs(line->gpu_context, jobs, count, line->threads);
    pthread_mutex_lock(&line->lock);
    line->gpu_busy = false;
    for (size_t i = 0; i < count; i++) waiting[i]->stage = COMPUTED;
    return true;
}

// Later steps come first, because they free memory. Gives false if there is nothing to do now.
static bool take_step(pipeline *line, skerry_context **context) {
    slot *next;
    if (find_slots(line, COMPUTED, &next, 1)) return write_step(line, next), true;
    const bool readable = find_slots(line, QUEUED, &next, 1) && has_room(line, next, next->needed);
    if (batch_step(line, readable || line->reading)) return true;
    if (readable) read_step(line, next, context);
    return readable;
}

static void *work(void *shared) {
    pipeline *line = shared;
    skerry_context *context = NULL;
    pthread_mutex_lock(&line->lock);
    while (line->delivered < line->inputs->count) {
        if (take_step(line, &context))
            pthread_cond_broadcast(&line->changed);
        else
            pthread_cond_wait(&line->changed, &line->lock);
    }
    pthread_mutex_unlock(&line->lock);
    skerry_context_destroy(context);
    return NULL;
}

bool run_pipeline(skerry_context *context, const settings *asked, const input_list *inputs,
                  shared_files *files) {
    pipeline line = {asked,
                     inputs,
                     context,
                     files,
                     thread_count(asked),
                     .lock = PTHREAD_MUTEX_INITIALIZER,
                     .changed = PTHREAD_COND_INITIALIZER};
    line.workers = (int)MIN((size_t)MIN(line.threads, MOST_WORKERS), inputs->count);
    line.window = asked->on_gpu ? WINDOW : MIN(WINDOW, FILES_PER_WORKER * line.workers);
    if (asked->memory) line.workers = line.window = 1; // each file may need all of it
    line.budget = asked->budget / 8;
    line.screen = open_console(asked, inputs->count);
    // By default glibc raises this limit as it goes, and its heaps then creep up in a long run.
    mallopt(M_MMAP_THRESHOLD, 1 << 20);
    for (size_t file = 0; file < WINDOW; file++) enqueue(&line, file);

    pthread_t others[MOST_WORKERS];
    int started = 0; // fewer than planned still finish the work
    while (started + 1 < line.workers && !pthread_create(&others[started], NULL, work, &line))
        started++;
    work(&line);
    while (started) pthread_join(others[--started], NULL);
    close_console(&line.screen);
    return !line.screen.failed;
}
