// The scenarios for calls on arrays and memory.
#include "core/status.h"
#include "scenario.h"
#include "testing.h"

static const int64_t batch_shape[] = {IMAGES, HEIGHT, WIDTH};

static skerry_array batch_of(const scene *s, void *data, skerry_type type) {
    return (skerry_array){data, type, 3, batch_shape, NULL, s->where};
}

// Images of unequal heights, so that they cannot be taken for one batch.
static void list_of(const scene *s, void *data, skerry_type type, skerry_array list[IMAGES]) {
    static const int64_t shapes[2][2] = {{HEIGHT, WIDTH}, {HEIGHT - 1, WIDTH}};
    for (int i = 0; i < IMAGES; i++) {
        char *image = (char *)data + i * HEIGHT * WIDTH * skerry_type_size(type);
        list[i] = (skerry_array){image, type, 2, shapes[i % 2], NULL, s->where};
    }
}

static skerry_status make_a_context(scene *s) {
    skerry_context *made;
    SK_TRY(skerry_context_create(&made));
    s->answer->numbers[0] = skerry_context_isa(made)[0] + skerry_default_threads() +
                            skerry_version()[0] + skerry_type_name(SKERRY_INT8)[0];
    skerry_context_destroy(made);
    return SKERRY_OK;
}

static skerry_status label_a_volume(scene *s) {
    const skerry_array image = batch_of(s, s->in->images, SKERRY_UINT8),
                       labels = batch_of(s, s->out->labels, SKERRY_UINT32);
    return skerry_label(s->context, &image, &labels, 1, s->answer->counts,
                        &(skerry_label_options){s->execution, .wrap = 5});
}

static skerry_status label_a_list(scene *s) {
    skerry_array images[IMAGES], labels[IMAGES];
    list_of(s, s->in->images, SKERRY_UINT8, images);
    list_of(s, s->out->labels, SKERRY_UINT32, labels);
    return skerry_label(s->context, images, labels, IMAGES, s->answer->counts,
                        &(skerry_label_options){s->execution});
}

static skerry_status measure(scene *s, const skerry_array *labels, bool unconnected) {
    const skerry_array images = batch_of(s, s->in->images, SKERRY_UINT8),
                       intensities = batch_of(s, s->in->reals, SKERRY_FLOAT32);
    const skerry_measure_options options = {
        {s->execution, .ndim = 2}, &intensities, .moments = true, .unconnected = unconnected};
    skerry_table table = TABLE_OF_SIZES(PIXELS, s->out->sizes);
    SK_TRY(skerry_measure(s->context, &images, labels, 1, s->answer->counts, &table, &options));
    s->answer->numbers[0] = table.rows;
    return SKERRY_OK;
}

static skerry_status measure_components(scene *s) {
    const skerry_array labels = batch_of(s, s->out->labels, SKERRY_UINT32);
    return measure(s, &labels, false);
}

static skerry_status measure_values(scene *s) { return measure(s, NULL, true); }

static skerry_status clean(scene *s) {
    const skerry_array image = batch_of(s, s->in->images, SKERRY_UINT8),
                       cleaned = batch_of(s, s->out->labels, SKERRY_UINT8);
    const skerry_clean_options options = {{s->execution, .min_size = 2, .largest = 3}, 9};
    return skerry_clean(s->context, &image, &cleaned, 1, &options);
}

// The images are their own two channels.
static skerry_status measure_shapes(scene *s) {
    const skerry_array images = batch_of(s, s->in->images, SKERRY_UINT8),
                       channels = {s->in->images,
                                   SKERRY_UINT8,
                                   4,
                                   (int64_t[]){IMAGES, HEIGHT, WIDTH, 2},
                                   (int64_t[]){HEIGHT * WIDTH, WIDTH, 1, 0},
                                   s->where};
    const skerry_measure_options options = {{s->execution, .ndim = 2},
                                            &channels,
                                            .unconnected = true,
                                            .columns = "feret_diameter_max,intensity_median"};
    skerry_column column = {"intensity_median-1", SKERRY_FLOAT64, s->out->sizes};
    return skerry_measure(s->context, &images, NULL, 1, s->answer->counts,
                          &(skerry_table){&column, 1, PIXELS}, &options);
}

static const skerry_condition solid = {"solidity", {SKERRY_SCALAR_REAL, .as_real = 0.6}};

static skerry_status find_sizes(scene *s) {
    skerry_array images[IMAGES], sizes[IMAGES];
    list_of(s, s->in->images, SKERRY_UINT8, images);
    list_of(s, s->out->labels, SKERRY_UINT32, sizes);
    return skerry_sizes(s->context, images, sizes, IMAGES,
                        &(skerry_label_options){s->execution, .keep = &solid, .keep_count = 1});
}

static skerry_status clean_jointly(scene *s) {
    static const skerry_scalar classes[] = {{SKERRY_SCALAR_INT, .as_int = 1},
                                            {SKERRY_SCALAR_INT, .as_int = 2}};
    const skerry_array image = batch_of(s, s->in->images, SKERRY_UINT8),
                       cleaned = batch_of(s, s->out->labels, SKERRY_UINT8);
    const skerry_clean_options options = {
        {s->execution, .largest = 1, .values = classes, .value_count = 2}, 9, true};
    return skerry_clean(s->context, &image, &cleaned, 1, &options);
}

static skerry_status compress(scene *s) {
    const skerry_array values = batch_of(s, s->in->values, SKERRY_UINT32),
                       labels = batch_of(s, s->out->labels, SKERRY_UINT32);
    return skerry_compress(s->context, &values, &labels, 1, s->answer->counts,
                           &(skerry_compress_options){s->execution, .ndim = 2});
}

static skerry_status measure_distances(scene *s) {
    const skerry_array image = batch_of(s, s->in->images, SKERRY_UINT8),
                       distances = batch_of(s, s->out->labels, SKERRY_FLOAT32);
    return skerry_distance(s->context, &image, &distances, 1,
                           &(skerry_distance_options){{s->execution}});
}

static skerry_status expand(scene *s) {
    skerry_array images[IMAGES], grown[IMAGES];
    list_of(s, s->in->images, SKERRY_UINT8, images);
    list_of(s, s->out->labels, SKERRY_UINT8, grown);
    return skerry_expand(s->context, images, grown, IMAGES,
                         &(skerry_expand_options){{s->execution}, 2});
}

static skerry_status flood_from_markers(scene *s) {
    const skerry_array heights = batch_of(s, s->in->values, SKERRY_UINT32),
                       markers = batch_of(s, s->in->images, SKERRY_UINT8),
                       labels = batch_of(s, s->out->labels, SKERRY_UINT32);
    return skerry_watershed(s->context, &heights, &labels, 1,
                            &(skerry_watershed_options){s->execution, .markers = &markers});
}

static skerry_status fill_and_split(scene *s) {
    skerry_array images[IMAGES], labels[IMAGES];
    list_of(s, s->in->images, SKERRY_UINT8, images);
    list_of(s, s->out->labels, SKERRY_UINT32, labels);
    return skerry_label(s->context, images, labels, IMAGES, s->answer->counts,
                        &(skerry_label_options){s->execution, .fill_holes = 9, .split = true});
}

static skerry_table table_of(const scene *s, skerry_column *counts) {
    counts->data = s->out->sizes;
    return (skerry_table){counts, 1, PIXELS};
}

static skerry_status count_contacts(scene *s) {
    skerry_array images[IMAGES];
    list_of(s, s->in->images, SKERRY_UINT8, images);
    skerry_table table = table_of(s, &(skerry_column){"num_pairs", SKERRY_INT64});
    return skerry_contacts(s->context, images, IMAGES, &table,
                           &(skerry_contacts_options){s->execution});
}

static skerry_status count_overlaps(scene *s) {
    const skerry_array a = batch_of(s, s->in->images, SKERRY_UINT8),
                       b = batch_of(s, s->in->values, SKERRY_UINT32);
    skerry_table table = table_of(s, &(skerry_column){"num_pixels", SKERRY_INT64});
    return skerry_overlap(s->context, &a, &b, 1, &table, &(skerry_overlap_options){s->execution});
}

static skerry_status compare(scene *s, bool instances) {
    const skerry_array images = batch_of(s, s->in->images, SKERRY_UINT8);
    skerry_table table = table_of(s, &(skerry_column){"true_positives", SKERRY_INT64});
    return skerry_compare(
        s->context, &images, &images, 1, &table,
        &(skerry_compare_options){s->execution, instances ? 2 : 3, .instances = instances});
}

static skerry_status compare_classes(scene *s) { return compare(s, false); }
static skerry_status compare_instances(scene *s) { return compare(s, true); }

static skerry_status trace(scene *s, bool unconnected) {
    skerry_array images[IMAGES];
    list_of(s, s->in->images, SKERRY_UINT8, images);
    skerry_ragged outlines = {{s->out->points}, {5 * PIXELS}};
    for (int level = 1; level < SKERRY_MAX_LEVELS; level++) {
        outlines.levels[level] = s->out->offsets[level - 1];
        outlines.capacities[level] = PIXELS;
    }
    return skerry_outlines(s->context, images, IMAGES, &outlines,
                           &(skerry_outlines_options){{s->execution}, unconnected, unconnected});
}

static skerry_status outline_components(scene *s) { return trace(s, false); }
static skerry_status outline_values(scene *s) { return trace(s, true); }

static skerry_status encode_instances(scene *s) {
    const skerry_array images = batch_of(s, s->in->images, SKERRY_UINT8);
    answers *kept = s->answer;
    skerry_ragged codes = {{kept->sizes, kept->numbers, (int64_t[IMAGES + 1]){0}},
                           {sizeof kept->sizes, 8, IMAGES + 1}};
    return skerry_rle(s->context, &images, 1, &codes,
                      &(skerry_rle_options){s->execution, 2, .instances = true});
}

static skerry_status call_by_name(scene *s) {
    skerry_array images[IMAGES], labels[IMAGES];
    list_of(s, s->in->images, SKERRY_UINT8, images);
    list_of(s, s->out->labels, SKERRY_UINT32, labels);
    skerry_any_options options = {.words = {0}};
    options.execution = s->execution;
    const skerry_call call = {
        skerry_operation_at(0), &options, IMAGES, {images, labels}, s->answer->counts};
    const skerry_setting four = {SKERRY_SETTING_NUMBER, {SKERRY_SCALAR_INT, .as_int = 4}};
    skerry_description description = {0};
    size_t columns = 0;
    SK_TRY(skerry_set_option(call.operation, &options, "connectivity", &four));
    SK_TRY(skerry_describe(&call, &description));
    SK_TRY(skerry_measure_columns(images, IMAGES, NULL, NULL, &columns));
    s->answer->numbers[0] = description.images + (int64_t)columns;
    return skerry_run(s->context, &call);
}

static skerry_status size_workspaces(scene *s) {
    skerry_array images[IMAGES];
    list_of(s, NULL, SKERRY_UINT8, images);
    size_t *sizes = (size_t *)s->answer->numbers;
    SK_TRY(skerry_label_workspace_size(images, IMAGES, NULL, &sizes[0]));
    SK_TRY(skerry_compress_workspace_size(images, IMAGES, NULL, &sizes[1]));
    SK_TRY(skerry_distance_workspace_size(images, IMAGES, NULL, &sizes[3]));
    SK_TRY(skerry_expand_workspace_size(images, IMAGES, NULL, &sizes[4]));
    SK_TRY(skerry_watershed_workspace_size(images, IMAGES, NULL, &sizes[5]));
    return skerry_clean_workspace_size(images, IMAGES, &(skerry_clean_options){.fill_holes = 1},
                                       &sizes[2]);
}

// More arrays than a kernel's argument can list. The last is on the host, wherever the others are.
static skerry_status sum(scene *s) {
    enum { ARRAYS = 10 };
    static const int64_t one = 1;
    static float last = 0.5f;
    skerry_array arrays[ARRAYS];
    for (int i = 0; i < ARRAYS; i++)
        arrays[i] = (skerry_array){s->in->reals + i,     SKERRY_FLOAT32, 1,
                                   i ? &one : &s->reals, NULL,           s->where};
    arrays[ARRAYS - 1] = (skerry_array){&last, SKERRY_FLOAT32, 1, &one};
    skerry_timeline *timeline;
    SK_TRY(skerry_sum(s->context, arrays, ARRAYS, &s->answer->total,
                      &(skerry_schedule_options){s->execution, &timeline}));
    const skerry_status status = skerry_timeline_write(timeline, "/dev/null");
    skerry_timeline_destroy(timeline);
    return status;
}

static skerry_status multiply(scene *s, int64_t rows) {
    const int64_t shape[] = {rows, s->reals / rows}, every_other = 2 * sizeof(float);
    const skerry_array matrix = {s->in->reals, SKERRY_FLOAT32, 2, shape, NULL, s->where},
                       vector = {s->in->reals, SKERRY_FLOAT32, 1,
                                 shape + 1,    &every_other,   s->where},
                       result = {s->out->products, SKERRY_FLOAT32, 1, shape, NULL, s->where};
    return skerry_gemv(s->context, &matrix, &vector, &result, 1,
                       &(skerry_schedule_options){s->execution});
}

static skerry_status multiply_by_bands(scene *s) { return multiply(s, s->reals / 256); }
static skerry_status multiply_by_strips(scene *s) { return multiply(s, 2); }

// A task's message stays on its lane's thread unless the task hands it over.
typedef struct {
    skerry_status status;
    sk_message message;
} task_outcome;

static int label_in_lane(const skerry_task_call *call) {
    task_outcome *outcome = call->user;
    outcome->status = skerry_label(call->context, &call->arrays[0], &call->arrays[1], 1, NULL,
                                   &(skerry_label_options){{"auto", 1, call->stream}});
    outcome->message = sk_save_message();
    return outcome->status;
}

static skerry_status run_tasks(scene *s) {
    skerry_array images[IMAGES], labels[IMAGES];
    list_of(s, s->in->images, SKERRY_UINT8, images);
    list_of(s, s->out->labels, SKERRY_UINT32, labels);
    skerry_operand operands[IMAGES][2];
    skerry_task tasks[IMAGES];
    task_outcome outcomes[IMAGES] = {0};
    for (int i = 0; i < IMAGES; i++) {
        operands[i][0] = (skerry_operand){images[i], SKERRY_READ};
        operands[i][1] = (skerry_operand){labels[i], SKERRY_WRITE};
        tasks[i] = (skerry_task){NULL, label_in_lane, label_in_lane, &outcomes[i], operands[i], 2};
    }
    const skerry_status status =
        skerry_run_tasks(s->context, tasks, IMAGES, &(skerry_schedule_options){s->execution});
    for (int i = 0; i < IMAGES && status == SKERRY_ERROR_TASK; i++)
        if (outcomes[i].status) return sk_fail(outcomes[i].status, "%s", outcomes[i].message.text);
    return status;
}

// A call that fails has handed nothing over, so there is then nothing to free.
static skerry_status copy_memory(scene *s) {
    void *between;
    SK_TRY(skerry_memory_allocate(s->where, PIXELS, &between));
    skerry_status status = skerry_memory_copy(between, s->where, s->in->images, s->where, PIXELS);
    if (!status) status = skerry_memory_copy(s->out->labels, s->where, between, s->where, PIXELS);
    skerry_memory_free(s->where, between);
    return status;
}

static skerry_status lend_memory(scene *s) {
    void *lent;
    skerry_location found;
    SK_TRY(skerry_locate(s->in, &found));
    SK_TRY(skerry_pool_allocate(s->context, found, NULL, PIXELS, &lent));
    SK_TRY(skerry_pool_free(found, lent));
    SK_TRY(skerry_pool_allocate(s->context, found, NULL, PIXELS, &lent));
    return skerry_pool_free_on(found, NULL, lent);
}

static skerry_status pass_a_fence(scene *s) {
    skerry_fence *fence;
    SK_TRY(skerry_fence_create(s->where, NULL, &fence));
    skerry_status status = skerry_fence_order(fence, NULL);
    if (!status) status = skerry_fence_wait(fence);
    skerry_fence_destroy(fence);
    return status;
}

static skerry_status release_memory(scene *s) {
    s->answer->numbers[0] = skerry_memory_limit() > 0;
    SK_TRY(label_a_volume(s));
    return skerry_release_memory();
}

const scenario library_scenarios[] = {
    SCENARIO(make_a_context, HOST,
             "context_create context_destroy context_isa default_threads version type_name "
             "type_size error_message "),
    SCENARIO(label_a_volume, HOST | GPU, "label "),
    SCENARIO(label_a_list, ANYWHERE, "label "),
    SCENARIO(measure_components, ANYWHERE, "measure "),
    SCENARIO(measure_values, HOST | GPU, "measure "),
    SCENARIO(clean, ANYWHERE, "clean "),
    SCENARIO(measure_shapes, HOST | GPU, "measure "),
    SCENARIO(find_sizes, ANYWHERE, "sizes "),
    SCENARIO(clean_jointly, HOST | GPU, "clean "),
    SCENARIO(compress, ANYWHERE, "compress "),
    SCENARIO(measure_distances, HOST | GPU, "distance "),
    SCENARIO(expand, ANYWHERE, "expand "),
    SCENARIO(flood_from_markers, HOST | GPU | STAGED, "watershed "),
    SCENARIO(fill_and_split, ANYWHERE, "label "),
    SCENARIO(count_contacts, ANYWHERE, "contacts "),
    SCENARIO(count_overlaps, HOST | GPU, "overlap "),
    SCENARIO(compare_classes, HOST | GPU, "compare "),
    SCENARIO(compare_instances, HOST | STAGED, "compare "),
    SCENARIO(outline_components, HOST | GPU | STAGED, "outlines "),
    SCENARIO(outline_values, HOST | GPU, "outlines "),
    SCENARIO(encode_instances, HOST | GPU, "rle "),
    SCENARIO(call_by_name, HOST | GPU, "operation_at set_option describe measure_columns run "),
    SCENARIO(size_workspaces, HOST,
             "label_workspace_size clean_workspace_size compress_workspace_size "
             "distance_workspace_size expand_workspace_size watershed_workspace_size "),
    SCENARIO(sum, ANYWHERE, "sum timeline_write timeline_destroy "),
    SCENARIO(multiply_by_bands, ANYWHERE, "gemv "),
    SCENARIO(multiply_by_strips, HOST, "gemv "),
    SCENARIO(run_tasks, ANYWHERE, "run_tasks "),
    SCENARIO(copy_memory, HOST | GPU, "memory_allocate memory_copy memory_free ", true),
    SCENARIO(release_memory, HOST | GPU, "release_memory memory_limit ", true),
    SCENARIO(lend_memory, GPU, "locate pool_allocate pool_free pool_free_on "),
    SCENARIO(pass_a_fence, GPU, "fence_create fence_order fence_wait fence_destroy "),
    {0}};
