// Every labelling kernel. The list defines their entry points, and the host's handles to them.
//
// X(name, argument, blocks, shared bytes, body), where `blocks` is how many should fit on a
// multiprocessor. The shared bytes may use `wide`.
#pragma once

// clang-format off

// These have the variants of tile.cuh, which the body names as `kind`. By value, and so in the
// general variant too, shared memory limits a multiprocessor to 5 blocks.
#define SK_VARIED_KERNELS(X, suffix, kind, by_value, blocks)                                       \
    X(label_tiles##suffix, sk_job, blocks, SK_TILE_BYTES(wide, by_value), label_tile(job, last_blocks_first(), kind)) \
    X(join_borders##suffix, sk_job, (blocks) + (by_value), SK_BLOCK_THREADS(wide) / 32 * SK_PAIR_BYTES(SK_BORDER_PAIRS), join_borders(job, kind))                                 \
    X(join_planes##suffix, sk_job, blocks, SK_PAIR_BYTES(SK_PLANE_PAIRS) + 4 * SK_BLOCK_THREADS(wide), join_planes(job, kind))                  \
    X(paint_labels##suffix, sk_job, blocks, SK_TILE_BYTES(wide, by_value), paint_labels(job, &job->roots, true, kind)) \
    X(paint_cleaned##suffix, sk_job, blocks, SK_TILE_BYTES(wide, by_value), paint_cleaned(job, kind)) \
    X(fill_holes##suffix, sk_job, blocks, SK_TILE_BYTES(wide, false), fill_holes(job, kind)) \
    X(find_rims##suffix, sk_job, blocks, SK_TILE_BYTES(wide, false), find_rims(job, kind)) \
    X(measure_tiles##suffix, sk_job, blocks, SK_TILE_BYTES(wide, by_value) + SK_PATCH_BYTES(false), measure_tile(job, false, kind)) \
    X(label_at_once##suffix, sk_job, 4, SK_TILE_BYTES(wide, by_value) + 4 * (SK_OWN_GROUPS + SK_OWN_GROUPS / SK_BLOCK_THREADS(wide)), label_at_once(job, kind))

#define SK_PLAIN_KERNELS(X)                                                                        \
    SK_VARIED_KERNELS(X, _binary, PLAIN_BINARY, false, 8)                                          \
    SK_VARIED_KERNELS(X, _by_value, PLAIN_BY_VALUE, true, 5)

// Only these are also compiled for 64-bit run numbers.
#define SK_GENERAL_KERNELS(X)                                                                      \
    SK_VARIED_KERNELS(X, _general, GENERAL, true, 5)                                               \
    X(store_tilings, sk_store_job, 1, 0, store_tilings(job))                                       \
    X(pack_binary, sk_job, 5, 0, pack_tile(job, false))                                            \
    X(pack_by_value, sk_job, 4, 0, pack_tile(job, true))                                           \
    X(rank_roots, sk_job, 8, SK_SCAN_BYTES, rank_roots(job))                                       \
    X(write_counts, sk_job, 1, 0, write_counts(job, &job->roots, GENERAL))                         \
    X(gather_areas, sk_job, 8, 0, gather_areas(job))                                               \
    X(filter_roots, sk_job, 8, 0, filter_roots(job))                                               \
    X(list_contenders, sk_job, 4, 0, list_contenders(job))                                         \
    X(elect_champions, sk_job, 4, 0, elect_champions(job))                                         \
    X(drop_outclassed, sk_job, 4, 0, drop_outclassed(job))                                         \
    X(join_champions, sk_job, 4, 0, join_champions(job))                                           \
    X(merge_contenders, sk_job, 4, 0, merge_contenders(job))                                       \
    X(drop_contenders, sk_job, 4, 0, drop_contenders(job))                                         \
    X(clear_regions, sk_job, 4, 0, clear_regions(job))                                             \
    X(measure_extras, sk_job, 4, SK_TILE_BYTES(wide, true) + SK_PATCH_BYTES(true), measure_tile(job, true, GENERAL)) \
    X(put_rows, sk_table_job, 1, 0, put_rows(job))                                                 \
    X(mark_candidates, sk_job, 5, sizeof(uint32_t) * (9 * SK_BLOCK_THREADS(wide) + SK_SIFTING_SLOTS) + SK_SCAN_BYTES, mark_candidates(job)) \
    X(clear_dictionaries, sk_job, 8, 0, clear_dictionaries(job))                                   \
    X(insert_candidates, sk_job, 4, 0, insert_candidates(job))                                     \
    X(mark_firsts, sk_job, 8, 0, mark_firsts(job))                                                 \
    X(number_firsts, sk_job, 4, 0, number_firsts(job))                                             \
    X(paint_compressed, sk_job, 5, 0, paint_compressed(job))

// clang-format on
