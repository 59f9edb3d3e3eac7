"""Fits a file that is too large to hold, beside the time that it takes to read it. Linux only.

Each fit runs in a fresh process. "Cold" drops the file from the system's cache before every pass,
as if it were larger than memory; "warm" leaves it there, which is the harder comparison.
"""

import argparse
import multiprocessing
import os
import signal
import tempfile
import time
import zlib
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np

import dynaclust as dc

CHUNK_ROWS = 2_500_000
ROW_BYTES = 16


def write_rows(path, rows):
    rng = np.random.default_rng(0)
    centres = rng.uniform(0, 60, (15, 2))
    with path.open("wb") as file:
        for _ in range(rows // CHUNK_ROWS):
            chunk = rng.standard_normal((CHUNK_ROWS, 2)) + rng.choice(centres, CHUNK_ROWS)
            file.write(chunk.data)
        os.fsync(file.fileno())


def evict(path, start=0, size=0):
    with path.open("rb") as file:
        os.posix_fadvise(file.fileno(), start, size, os.POSIX_FADV_DONTNEED)


def reading_seconds(path, rows, cold):
    """The middle of three plain reads into one reused buffer."""
    buffer, times = bytearray(1 << 20), []
    for _ in range(3):
        if cold:
            evict(path)
        started = time.perf_counter()
        with path.open("rb", buffering=0) as file:
            for _ in range(-(-rows * ROW_BYTES // len(buffer))):
                file.readinto(buffer)
        times.append(time.perf_counter() - started)
    return float(np.median(times))


def peak_megabytes():
    status = Path("/proc/self/status").read_text()
    return int(status.split("VmHWM:")[1].split()[0]) / 1024


def checksum(labels):
    return zlib.crc32(np.ascontiguousarray(labels).data)


def fit_map(path, rows, cold):
    """The time includes labelling every row, which is the last pass."""
    from dynaclust.data.rows.sliced import MappedRows

    passes = []

    def counted(method):
        def one_pass(*arguments):
            passes.append(time.perf_counter())
            if cold:
                evict(path)
            passes[-1] = time.perf_counter() - passes[-1]
            return method(*arguments)

        return one_pass

    MappedRows.feed, MappedRows.map = counted(MappedRows.feed), counted(MappedRows.map)
    model, table = dc.FieldClustering(), np.memmap(path, np.float64, "r", shape=(rows, 2))
    started = time.perf_counter()
    model.fit(table)
    seconds = time.perf_counter() - started - sum(passes)
    return seconds, len(passes), f"{peak_megabytes():.0f}", checksums(model.labels_)


def checksums(labels):
    return [checksum(labels[at : at + CHUNK_ROWS]) for at in range(0, len(labels), CHUNK_ROWS)]


def read_chunk(path, index, notes, cold, fatal):
    """Notes each read. If `fatal`, the worker that reads this chunk second kills itself."""
    with (notes / str(index)).open("a") as note:
        note.write("x")
        reads = note.tell()
    if fatal and reads == 2:
        os.kill(os.getpid(), signal.SIGKILL)
    start = index * CHUNK_ROWS * ROW_BYTES
    if cold:
        evict(path, start, CHUNK_ROWS * ROW_BYTES)
    return np.memmap(path, np.float64, "r", start, (CHUNK_ROWS, 2))


def fit_cluster(path, rows, cold, kill=False):
    """The labels are lazy, so the time ends with a pass that takes their checksums."""
    import dask
    import dask.array as da
    from distributed import Client, LocalCluster

    cluster = LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None, silence_logs=50
    )
    with cluster, Client(cluster) as client, tempfile.TemporaryDirectory() as folder:
        count, read, notes = rows // CHUNK_ROWS, dask.delayed(read_chunk), Path(folder)
        chunks = [read(path, at, notes, cold, kill and at == count // 2) for at in range(count)]
        table = da.concatenate([da.from_delayed(one, (CHUNK_ROWS, 2), float) for one in chunks])
        dc.FieldClustering().fit(da.ones((4, 2), chunks=(1, 2))).labels_.compute()  # Imports.
        started = time.perf_counter()
        labels = dc.FieldClustering().fit(table).labels_
        sums = dask.compute(*map(dask.delayed(checksum), labels.to_delayed()))
        seconds = time.perf_counter() - started
        reads = [note.stat().st_size for note in notes.iterdir()]
        assert max(reads) > min(reads) or not kill, "no worker was killed"
        peaks = [peak_megabytes(), *client.run(peak_megabytes).values()]
    return seconds, min(reads), " + ".join(f"{peak:.0f}" for peak in peaks), list(sums)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("runs", nargs="*", default=["map", "cluster", "killed"])
    parser.add_argument("--rows", type=float, default=1e8)
    parser.add_argument("--file", type=Path, help="keep the rows here, and reuse them")
    args = parser.parse_args()
    most = int(args.rows) // (4 * CHUNK_ROWS) * 4 * CHUNK_ROWS
    runs = {
        "map": [
            (fit_map, rows, cold) for cold in (True, False) for rows in (most // 4, most // 2, most)
        ],
        "cluster": [(fit_cluster, most, True), (fit_cluster, most, False)],
        "killed": [(fit_cluster, most, False, True)],
    }
    with tempfile.TemporaryDirectory() as folder:
        path = args.file or Path(folder) / "rows"
        if not path.exists():
            write_rows(path, most)
        print("| Run | Rows | Cache | Passes | Time | One read | Time / reads | Peak MB | Labels |")
        print("|---|--:|---|--:|--:|--:|--:|--:|---|")
        for name in args.runs:
            for fit, rows, cold, *rest in runs[name]:
                reading = reading_seconds(path, rows, cold)
                with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
                    seconds, passes, peak, sums = process.submit(
                        fit, path, rows, cold, *rest
                    ).result()
                cells = [name, f"{rows:,}", "cold" if cold else "warm", passes, f"{seconds:.2f} s"]
                cells += [f"{reading:.2f} s", f"{seconds / passes / reading:.1f}", peak]
                cells += [f"{checksum(np.array(sums)):08x}"]
                print(f"| {' | '.join(map(str, cells))} |", flush=True)


if __name__ == "__main__":
    main()
