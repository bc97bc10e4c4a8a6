"""Labels a Zarr array of any size into another, on a Dask cluster of this machine's cores.

python zarr_to_zarr.py mask.zarr labels.zarr    # makes mask.zarr too, if it is not there
"""

import argparse
from pathlib import Path

import dask
import dask.array as da
import skerry.dask
from distributed import Client, LocalCluster


def make_sample(path: str) -> None:
    """A volume of 512^3 voxels with a few thousand blobs."""
    z = y = x = da.arange(512, chunks=128, dtype="float32")
    waves = da.sin(z / 7)[:, None, None] * da.sin(y / 9)[:, None] * da.sin(x / 11)
    (waves > 0.3).to_zarr(path)


def main(words: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("input")
    parser.add_argument("output")
    parser.add_argument("--workers", type=int)
    asked = parser.parse_args(words)

    # For several machines, give Client the address of your own scheduler instead.
    cluster = LocalCluster(
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        n_workers=asked.workers,
        threads_per_worker=1,
    )
    with cluster, Client(cluster):
        if not Path(asked.input).exists():
            make_sample(asked.input)
        result = skerry.dask.label(da.from_zarr(asked.input), measure=True)
        # One call computes both, so that the chunks are joined only once.
        _, table = dask.compute(result.labels.to_zarr(asked.output, compute=False), result.table)
    sizes = table["num_pixels"]
    print(f"{len(sizes)} components; the largest has {sizes.max(initial=0)} voxels")


if __name__ == "__main__":
    main()
