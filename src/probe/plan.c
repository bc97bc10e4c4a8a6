// From bandwidth options to a list of series.
#include "probe/plan.h"

#include "core/basics.h"
#include "core/status.h"

#include <string.h>

enum { LATENCY_BYTES = 8, SWEEP_START = 1000 };

const char *const sk_route_names[] = {
    "within_host",   "host_to_device",  "device_to_host", "both_ways",
    "within_device", "between_devices", "latency",        NULL};
const char *const sk_memory_names[] = {[SK_BUFFER_PAGEABLE] = "pageable",
                                       [SK_BUFFER_PINNED] = "pinned",
                                       [SK_BUFFER_WRITE_COMBINED] = "write_combined",
                                       [SK_BUFFER_DEVICE] = NULL};

// Sets the bit of each name in a comma-separated list. With no list, `bits` stays as it is.
static bool parse_names(const char *list, const char *const *names, unsigned *bits) {
    if (list) *bits = 0;
    while (list) {
        const size_t length = strcspn(list, ",");
        size_t i = 0;
        while (names[i] && (strlen(names[i]) != length || strncmp(names[i], list, length) != 0))
            i++;
        if (!names[i]) return false;
        *bits |= 1u << i;
        list = list[length] ? list + length + 1 : NULL;
    }
    return true;
}

static skerry_status check_sizes(const skerry_bandwidth_options *options) {
    const size_t most = options->sweep ? 1 : SKERRY_MAX_SIZES;
    if (options->size_count > most)
        SK_REFUSE("there are too many sizes: %s takes at most %zu",
                  options->sweep ? "a sweep" : "a call", most);
    if (options->size_count && !options->sizes) SK_REFUSE("sizes is a null pointer");
    for (size_t i = 0; i < options->size_count; i++)
        if (!options->sizes[i]) SK_REFUSE("a size cannot be 0");
    return SKERRY_OK;
}

skerry_status sk_read_wishes(const skerry_bandwidth_options *options, sk_wishes *wishes) {
    SK_TRY(sk_check_reserved(options->reserved, sizeof options->reserved));
    SK_TRY(check_sizes(options));
    *wishes = (sk_wishes){~0u, ~0u};
    if (options->sweep) {
        wishes->routes = 1u << SK_WITHIN_HOST | 1u << SK_HOST_TO_DEVICE | 1u << SK_DEVICE_TO_HOST |
                         1u << SK_WITHIN_DEVICE;
        wishes->memory = 1u << SK_BUFFER_PINNED;
    }
    if (!parse_names(options->routes, sk_route_names, &wishes->routes))
        SK_REFUSE("the routes are '%.200s'; choose from host_to_device, device_to_host, "
                  "both_ways, within_device, between_devices, within_host and latency",
                  options->routes);
    if (!parse_names(options->memory, sk_memory_names, &wishes->memory))
        SK_REFUSE("memory is '%.200s'; choose from pinned, pageable and write_combined",
                  options->memory);
    return SKERRY_OK;
}

typedef struct {
    const sk_wishes *wishes;
    sk_series *series;
    size_t count;
} planner;

static void add(planner *plan, sk_series series) {
    if (!(plan->wishes->routes >> (series.latency ? SK_ROUTES : series.route) & 1)) return;
    if (plan->series) plan->series[plan->count] = series;
    plan->count++;
}

// `every_kind` is false where only the best of the chosen kinds of memory is of interest.
static void add_gpu_routes(planner *plan, const sk_gpu_facts *gpus, size_t count, bool every_kind) {
    static const sk_buffer_kind kinds[] = {SK_BUFFER_PINNED, SK_BUFFER_PAGEABLE,
                                           SK_BUFFER_WRITE_COMBINED};
    for (sk_route route = SK_HOST_TO_DEVICE; route <= SK_BOTH_WAYS; route++)
        for (size_t i = 0; i < SK_COUNT_OF(kinds); i++) {
            if (!(plan->wishes->memory >> kinds[i] & 1)) continue;
            add(plan, (sk_series){route, kinds[i], false, gpus, NULL, count});
            if (!every_kind || route == SK_BOTH_WAYS) break;
        }
    add(plan, (sk_series){SK_WITHIN_DEVICE, SK_BUFFER_DEVICE, false, gpus, NULL, count});
}

size_t sk_plan_series(const skerry_bandwidth_options *options, const sk_wishes *wishes, bool host,
                      const sk_gpu_facts *gpus, size_t gpu_count, sk_series *series) {
    planner plan = {wishes, series, 0};
    if (host) add(&plan, (sk_series){SK_WITHIN_HOST, SK_BUFFER_PAGEABLE});
    const size_t alone = options->only_together ? 0 : gpu_count;
    for (size_t i = 0; i < alone; i++) {
        add_gpu_routes(&plan, &gpus[i], 1, true);
        for (sk_route route = SK_HOST_TO_DEVICE; route <= SK_DEVICE_TO_HOST; route++)
            add(&plan,
                (sk_series){route, SK_BUFFER_PINNED, true, &gpus[i], NULL, 1, LATENCY_BYTES});
        for (size_t to = 0; to < alone; to++)
            if (to != i)
                add(&plan, (sk_series){SK_BETWEEN_DEVICES, SK_BUFFER_DEVICE, false, &gpus[i],
                                       &gpus[to], 1});
    }
    if (options->only_together ? gpu_count > 0 : gpu_count > 1 && !options->sweep)
        add_gpu_routes(&plan, gpus, gpu_count, options->only_together);
    return plan.count;
}

sk_transfer sk_series_transfer(const sk_series *series, sk_flow *flows) {
    const sk_route route = series->route;
    size_t count = 0;
    if (route == SK_WITHIN_HOST)
        flows[count++] = (sk_flow){{SK_BUFFER_PAGEABLE}, {SK_BUFFER_PAGEABLE}};
    for (size_t i = 0; i < series->gpu_count; i++) {
        const sk_endpoint device = {SK_BUFFER_DEVICE, &series->gpus[i]};
        const sk_endpoint other = {series->memory, series->peer ? series->peer : device.gpu};
        if (route == SK_HOST_TO_DEVICE || route == SK_BOTH_WAYS)
            flows[count++] = (sk_flow){other, device};
        if (route != SK_HOST_TO_DEVICE) flows[count++] = (sk_flow){device, other};
    }
    return (sk_transfer){flows, count, series->latency ? SK_CLOCK_ROUND_TRIP : SK_CLOCK_EVENTS};
}

// 1, 2, 5, 10, 20... times the start, then `last` in place of any step that is close to it.
static size_t sweep_size(size_t index, size_t last) {
    size_t size = SWEEP_START;
    for (size_t step = 0;; step++) {
        if (size + size / 4 >= last) return step == index ? last : 0;
        if (step == index) return size;
        size = step % 3 == 1 ? size / 2 * 5 : size * 2;
    }
}

size_t sk_series_size(const sk_series *series, const skerry_bandwidth_options *options,
                      size_t index) {
    if (series->latency || (!options->sweep && !options->size_count))
        return index ? 0 : series->largest_size;
    if (options->sweep) return sweep_size(index, series->largest_size);
    return index < options->size_count ? options->sizes[index] : 0;
}
