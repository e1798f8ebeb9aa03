import json
import struct
import zipfile

import numpy as np
import pytest
import safetensors.numpy
from support import numbers, same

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
    arrays = {"a": [1], "a.npy": [2], "b/": [3]}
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


def test_a_failed_save_leaves_the_old_file(tmp_path, monkeypatch):
    path = tmp_path / "x.npz"
    xp.save(path, {"old": xp.ones(1)})

    def run_out_of_space(member, data):
        member.write(b"half")
        raise OSError("no space left")

    monkeypatch.setattr(np, "save", run_out_of_space)
    with pytest.raises(OSError, match="no space"):
        xp.save(path, {"new": xp.ones(1)})
    with pytest.raises(ValueError, match="mapping"):
        xp.save(path, xp.ones(1))
    assert list(xp.load(path)) == ["old"]
    assert list(tmp_path.iterdir()) == [path]
