// The limits of cgroups, the bound on kept scratch, and which arrays share memory.
#include "testing.h"

#include "core/overlap.h"
#include "core/scratch.h"
#include "os/host.h"

#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *at) {
    return remove(path);
}

// `files` has each file's path and then its content, and ends with NULL.
static sk_limits limits_of(const char *const *files) {
    char root[] = "/tmp/skerry-cgroups-XXXXXX", path[PATH_MAX];
    assert_non_null(mkdtemp(root));
    for (; *files; files += 2) {
        snprintf(path, sizeof path, "%s/%s", root, files[0]);
        for (char *slash = path + sizeof root; (slash = strchr(slash, '/')); *slash++ = '/') {
            *slash = '\0';
            mkdir(path, 0700);
        }
        FILE *file = fopen(path, "w");
        fputs(files[1], file);
        fclose(file);
    }
    const sk_limits limits = sk_cgroup_limits(root);
    nftw(root, remove_entry, 8, FTW_DEPTH);
    return limits;
}

#define assert_limits(expected_cores, expected_bytes, ...)                                         \
    do {                                                                                           \
        const sk_limits limits = limits_of((const char *[]){__VA_ARGS__, NULL});                   \
        assert_int_equal(limits.cores, expected_cores);                                            \
        assert_int_equal(limits.bytes, expected_bytes);                                            \
    } while (0)

// clang-format off
static void every_ancestor_limits_a_systemd_scope(void **state) {
    assert_limits(3, 4000,
        "proc/self/cgroup", "0::/user.slice/job:1.scope\n",
        "sys/fs/cgroup/user.slice/job:1.scope/memory.max", "max\n",
        "sys/fs/cgroup/user.slice/job:1.scope/memory.high", "5000\n",
        "sys/fs/cgroup/user.slice/job:1.scope/cpu.max", "250000 100000\n",
        "sys/fs/cgroup/user.slice/memory.max", "4000\n",
        "sys/fs/cgroup/user.slice/cpu.max", "max 100000\n",
        "sys/fs/cgroup/other.slice/memory.max", "10\n");
}

static void slurm_limits_a_job_under_version_1(void **state) {
    assert_limits(2, 7000,
        "proc/self/cgroup", "9:memory:/slurm/job_7/step_0\n4:cpu,cpuacct:/slurm\n1:name=systemd:/\n",
        "sys/fs/cgroup/memory/slurm/job_7/step_0/memory.limit_in_bytes", "9223372036854771712\n",
        "sys/fs/cgroup/memory/slurm/job_7/memory.limit_in_bytes", "7000\n",
        "sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "-1\n",
        "sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us", "100000\n",
        "sys/fs/cgroup/cpu,cpuacct/slurm/cpu.cfs_quota_us", "200000\n",
        "sys/fs/cgroup/cpu,cpuacct/slurm/cpu.cfs_period_us", "100000\n");
}

static void a_container_sees_its_group_at_the_root(void **state) {
    assert_limits(INT64_MAX, 600,
        "proc/self/cgroup", "3:memory:/docker/abc\n",
        "sys/fs/cgroup/memory/memory.limit_in_bytes", "600\n");
    assert_limits(INT64_MAX, 800, "proc/self/cgroup", "0::/\n", "sys/fs/cgroup/memory.max", "800\n");
    assert_limits(INT64_MAX, INT64_MAX, "proc/self/cgroup", "\n");
}
// clang-format on

static void many_contexts_share_one_bound_on_scratch(void **state) {
    enum { CALLS = 64, BYTES = SK_MOST_KEPT_BYTES / 5 };
    sk_scratch all[CALLS] = {{0}};
    for (int i = 0; i < CALLS; i++) assert_ok(sk_scratch_borrow(&all[i], BYTES));
    for (int i = 0; i < CALLS; i++) {
        sk_scratch_return(&all[i]);
        assert_null(all[i].data);
    }
    assert_int_equal(sk_kept_scratch_bytes(), 5 * BYTES);
    assert_ok(sk_scratch_borrow(all, BYTES));
    assert_int_equal(sk_kept_scratch_bytes(), 4 * BYTES);
    sk_scratch_return(all);
    assert_ok(skerry_release_memory());
    assert_int_equal(sk_kept_scratch_bytes(), 0);
}

// A box of a 6 x 6 x 6 volume, with steps of either sign.
typedef struct {
    int64_t shape[3], strides[3];
    skerry_array view;
} box;

static void draw_box(box *drawn, char *volume, int longest, bool steps, unsigned *seed) {
    for (int axis = 0, unit = 36; axis < 3; axis++, unit /= 6) {
        const int first = rand_r(seed) % 6, step = steps ? rand_r(seed) % 3 + 1 : 1;
        const int length = 1 + rand_r(seed) % longest, fits = (5 - first) / step + 1;
        const bool reversed = rand_r(seed) % 2;
        drawn->shape[axis] = length < fits ? length : fits;
        drawn->strides[axis] = (reversed ? -step : step) * (int64_t)unit;
        volume += (first + (reversed ? (drawn->shape[axis] - 1) * step : 0)) * unit;
    }
    drawn->view = (skerry_array){volume, SKERRY_UINT8, 3, drawn->shape, drawn->strides};
}

// Returns whether an element had been marked before.
static bool mark_box(const box *marked) {
    bool shared = false;
    for (int64_t z = 0; z < marked->shape[0]; z++)
        for (int64_t y = 0; y < marked->shape[1]; y++)
            for (int64_t x = 0; x < marked->shape[2]; x++)
                shared |=
                    ((char *)marked->view.data)[z * marked->strides[0] + y * marked->strides[1] +
                                                x * marked->strides[2]]++;
    return shared;
}

static void shared_elements_are_always_found(void **state) {
    for (unsigned trial = 0, seed = 1; trial < 20000; trial++) {
        char volume[216] = {0};
        box boxes[4];
        skerry_array views[4];
        const size_t count = 2 + trial % 3;
        const bool steps = trial % 2;
        bool shared = false, found;
        for (size_t i = 0; i < count; i++) {
            draw_box(&boxes[i], volume, 4, steps, &seed);
            shared |= mark_box(&boxes[i]);
            views[i] = boxes[i].view;
        }
        assert_ok(sk_may_share_elements(views, count, &found));
        if (shared || (count == 2 && !steps)) assert_int_equal(found, shared);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_ancestor_limits_a_systemd_scope),
                                       cmocka_unit_test(slurm_limits_a_job_under_version_1),
                                       cmocka_unit_test(a_container_sees_its_group_at_the_root),
                                       cmocka_unit_test(many_contexts_share_one_bound_on_scratch),
                                       cmocka_unit_test(shared_elements_are_always_found)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
