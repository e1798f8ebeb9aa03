import json
import os
import resource
import struct
import zipfile
from unittest import mock

import numpy as np
import pytest
import safetensors.numpy
from support import numbers, run_script, same

import wgtensor as xp

ARRAYS = {
    "file": numbers((3, 4)).T,
    "layer.0/wéight": numbers(5, "int8"),
    "flag": np.array(True),
    "none": np.zeros((0, 2), "float16"),
}


@pytest.mark.parametrize("suffix", [".npz", ".safetensors"])
def test_archives_round_trip_and_open_in_their_own_libraries(tmp_path, suffix):
    path = tmp_path / f"model{suffix}"
    xp.save(path, {name: xp.asarray(x) for name, x in ARRAYS.items()})
    theirs = np.load(path) if suffix == ".npz" else safetensors.numpy.load_file(path)
    ours = xp.load(path)
    assert set(ours) == set(theirs) == set(ARRAYS)
    for name, x in ARRAYS.items():
        same(ours[name], x)
        same(ours[name], theirs[name])
    assert list(tmp_path.iterdir()) == [path]


def test_names_that_look_like_files_stay_apart(tmp_path):
    arrays = {"a": [1], "a.npy": [2], "b/": [3], "__MACOSX/c": [4]}
    xp.save(tmp_path / "x.npz", arrays)
    assert {name: x.tolist() for name, x in xp.load(tmp_path / "x.npz").items()} == arrays


def test_files_load_by_their_content(tmp_path):
    x = numbers((2, 3), ">i4")
    with (tmp_path / "one.bin").open("wb") as file:
        np.save(file, x)
    same(xp.load(tmp_path / "one.bin"), x.astype("int32"))
    np.savez_compressed(tmp_path / "many.npz", x=x)
    with zipfile.ZipFile(tmp_path / "many.npz", "a") as archive:
        archive.writestr("__MACOSX/._x.npy", "resource fork")
        archive.writestr("folder/.DS_Store", "icons")
    assert list(xp.load((tmp_path / "many.npz").rename(tmp_path / "many.ZIP"))) == ["x"]


def test_bfloat16_needs_safetensors(tmp_path):
    x = xp.asarray([1.5, -2], xp.bfloat16)
    xp.save(tmp_path / "x.safetensors", {"x": x})
    same(xp.load(tmp_path / "x.safetensors")["x"], x)
    for name, data in (("x.npy", x), ("x.npz", {"x": x})):
        with pytest.raises(TypeError, match="bfloat16"):
            xp.save(tmp_path / name, data)


def test_pickled_objects_are_refused(tmp_path):
    np.save(tmp_path / "x.npy", np.array([{}]))
    np.savez(tmp_path / "x.npz", x=np.array([{}]))
    for name in ("x.npy", "x.npz"):
        with pytest.raises(xp.FileError, match=r"(?i)object"):
            xp.load(tmp_path / name)


@pytest.mark.parametrize("suffix", [".npz", ".safetensors"])
def test_a_truncated_archive_is_named(tmp_path, suffix):
    path = tmp_path / f"x{suffix}"
    xp.save(path, {"x": xp.ones(9)})
    content = path.read_bytes()
    for size in range(0, len(content), 7):
        path.write_bytes(content[:size])
        with pytest.raises(xp.FileError, match=path.name):
            xp.load(path)
    with pytest.raises(FileNotFoundError):
        xp.load(tmp_path / "missing")


def test_a_dtype_that_the_library_lacks_is_named(tmp_path):
    header = json.dumps({"x": {"dtype": "F8_E5M2", "shape": [1], "data_offsets": [0, 1]}}).encode()
    (tmp_path / "x").write_bytes(struct.pack("<Q", len(header)) + header + b"0")
    with pytest.raises(xp.FileError, match=r"(?i)e5m2"):
        xp.load(tmp_path / "x")


@pytest.mark.parametrize("name", ["x.npy", "x.npz", "x.safetensors"])
def test_a_failed_save_leaves_the_old_file(tmp_path, name):
    path = tmp_path / name
    path.write_text("old")
    x = xp.ones(1 << 20, device="host")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 20, limits[1]))
    try:
        with pytest.raises(xp.FileError, match=f"{name}.*too large"):
            xp.save(path, x if name == "x.npy" else {"x": x})
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    with pytest.raises(ValueError, match="mapping"):
        xp.save(path, {"x": x} if name == "x.npy" else x)
    assert path.read_text() == "old"
    assert list(tmp_path.iterdir()) == [path]


def test_a_path_need_not_be_utf_8(tmp_path):
    stem = os.fsdecode(b"caf\xe9")
    xp.save(tmp_path / f"{stem}.npy", xp.arange(2))
    xp.save(tmp_path / f"{stem}.npz", {"x": xp.load(tmp_path / f"{stem}.npy")})
    assert xp.load(tmp_path / f"{stem}.npz")["x"].tolist() == [0, 1]


DTYPES = "bool int8 int16 int32 int64 uint8 uint16 uint32 uint64 float16 float32 float64 complex64"
EVERY_KIND = {name: numbers((3, 2), name) for name in DTYPES.split()} | {
    "scalar": np.float32(2.5)[...],
    "empty": np.zeros((0, 3), np.int16),
    "名前/é": np.arange(3),
}


def save_as_zip64(path, **arrays):
    with mock.patch.multiple(zipfile, ZIP64_LIMIT=1, ZIP_FILECOUNT_LIMIT=1):
        np.savez(path, **arrays)


WRITERS = {
    "plain.npz": np.savez,
    "packed.npz": np.savez_compressed,
    "zip64.npz": save_as_zip64,
    "x.safetensors": lambda path, **arrays: safetensors.numpy.save_file(arrays, path, {"é": "1"}),
}


@pytest.mark.parametrize("name", WRITERS)
def test_whatever_their_own_libraries_write_loads(tmp_path, name):
    WRITERS[name](tmp_path / name, **EVERY_KIND)
    loaded = xp.load(tmp_path / name)
    assert loaded.keys() == EVERY_KIND.keys()
    for key, x in EVERY_KIND.items():
        same(loaded[key], x)


def test_byte_order_and_axis_order_hold_across_pieces(tmp_path):
    x = np.asfortranarray(np.arange(5_000_000, dtype=">i4").reshape(1000, 5000))
    np.savez(tmp_path / "x.npz", x=x)
    same(xp.load(tmp_path / "x.npz")["x"], x.astype(np.int32))


@pytest.mark.parametrize("name", ["x.npy", "x.npz", "x.safetensors"])
def test_loading_and_saving_stream(tmp_path, name):
    """A software adapter's memory is the host's too, so the array itself may count."""
    size = 512 << 20
    x = np.zeros(size, np.uint8)
    x[-1] = 7
    if name == "x.npy":
        np.save(tmp_path / name, x)
    else:
        WRITERS["packed.npz" if name == "x.npz" else name](tmp_path / name, x=x)
    script = f"""
        import re, wgtensor as xp
        def peak():
            return int(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1]) << 10
        xp.ones(1).item()
        before = peak()
        x = xp.load({str(tmp_path / name)!r})
        own = {size} if xp.default_device().info.type == "software" else 0
        xp.save({str(tmp_path / name)!r}, x)
        print((x["x"] if isinstance(x, dict) else x)[-1].item(), peak() - before - own)
    """
    last, growth = map(int, run_script(script, tmp_path).split())
    (tmp_path / name).unlink()
    assert last == 7
    assert growth < size / 3


def refused(path, *words):
    xp.release_caches()
    before = xp.memory().peak_bytes
    with pytest.raises(xp.FileError) as caught:
        xp.load(path)
    assert all(word in str(caught.value) for word in (path.name, *words)), caught.value
    assert xp.memory().peak_bytes - before < 1 << 20


def test_zip_bombs_are_refused(tmp_path):
    path = tmp_path / "bomb.npz"
    np.savez_compressed(path, x=np.zeros(1 << 20, np.uint8))
    with zipfile.ZipFile(path, "a") as archive:
        archive.filelist *= 5000
        archive.writestr("end/", "")
    refused(path, "overlap")

    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("x.npy", bytes(6 << 20))
        archive.filelist[0].compress_type = zipfile.ZIP_DEFLATED
        archive.filelist[0].file_size = 5 << 30
    refused(path, "would unpack to 5368709120", "unzip it")


def test_no_flipped_bit_loses_or_changes_an_array_in_silence(tmp_path):
    path = tmp_path / "x.npz"
    np.savez(path, a=np.arange(3), b=np.arange(2))
    whole = path.read_bytes()
    for bit in range(8 * len(whole)):
        damaged = bytearray(whole)
        damaged[bit // 8] ^= 1 << bit % 8
        path.write_bytes(damaged)
        try:
            loaded = xp.load(path, device="host")
        except xp.FileError:
            continue
        assert {name: x.tolist() for name, x in loaded.items()} == {"a": [0, 1, 2], "b": [0, 1]}


def test_a_member_that_is_longer_than_its_array_is_refused(tmp_path):
    np.save(tmp_path / "x.npy", np.arange(4))
    with zipfile.ZipFile(tmp_path / "x.npz", "w") as archive:
        archive.writestr("x.npy", (tmp_path / "x.npy").read_bytes().replace(b"(4,)", b"(3,)"))
    refused(tmp_path / "x.npz", "8 bytes follow")


def test_a_file_that_is_longer_than_its_arrays_is_refused(tmp_path):
    path = tmp_path / "x.npy"
    with path.open("wb") as file:
        np.save(file, np.ones(4))
        np.save(file, np.zeros(2))
    assert xp.load(path).tolist() == [1] * 4
    path.write_bytes(path.read_bytes().replace(b"<f8", b"<f4"))
    refused(path, "bytes follow")


@pytest.mark.parametrize("name", ["x.npy", "x.npz", "x.safetensors"])
def test_a_file_of_another_kind_is_quoted(tmp_path, name):
    (tmp_path / name).write_text("version https://git-lfs.github.com/spec/v1\nsize 12345\n")
    refused(tmp_path / name, "version https://git-lfs")


@pytest.mark.parametrize("method", [zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA])
def test_compression_without_a_bound_is_refused(tmp_path, method):
    with zipfile.ZipFile(tmp_path / "x.npz", "w", method) as archive:
        archive.writestr("x.npy", bytes(100))
    refused(tmp_path / "x.npz", f"method {method}", "unzip it")


def entry(shape, start, end):
    return json.dumps({"dtype": "U8", "shape": shape, "data_offsets": [start, end]})


@pytest.mark.parametrize(
    ("header", "cause"),
    [
        (f'{{"a": {entry([8], 0, 8)}, "b": {entry([8], 0, 8)}}}', "overlap"),
        (f'{{"a": {entry([1 << 40], 0, 1 << 40)}}}', "cut short"),
        (f'{{"a": {entry([4], 0, 4)}}}', "4 bytes follow"),
        (f'{{"a": {entry([-8], 0, 8)}}}', "negative"),
        (f'{{"a": {entry("8", 0, 8)}}}', "lacks"),
        ('{"a": 1}', "lacks"),
        ('{"a": ' + "[" * 100000, "recursion"),
    ],
    ids=lambda given: given[:12],
)
def test_lying_safetensors_headers_are_refused(tmp_path, header, cause):
    path = tmp_path / "x.safetensors"
    path.write_bytes(len(header).to_bytes(8, "little") + header.encode() + bytes(8))
    refused(path, cause)
