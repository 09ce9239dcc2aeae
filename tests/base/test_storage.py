import json

import numpy as np
import pytest

from rangecast.base.errors import InputError
from rangecast.base.seeds import generator
from rangecast.base.storage import load, save
from rangecast.layers.stack import Grid, Header, Layer, Places


def test_nested_objects_come_back_equal(tmp_path):
    header = Header([Layer("été", True, labels={"array": 1.0, "type": 2.0})], Grid("x", [1.5, 0], 2, 3), 4)
    save(tmp_path / "h", header)
    assert load(tmp_path / "h", Header) == header


@pytest.mark.parametrize("size", [5000, 100_000])
def test_a_shared_array_is_written_once(tmp_path, size):
    shared = np.arange(size)
    save(tmp_path / "p", Places(shared, shared, shared))
    assert (tmp_path / "p").stat().st_size < 1.1 * shared.nbytes
    assert np.array_equal(load(tmp_path / "p", Places).xy, shared)


def test_arrays_keep_their_shape_and_type(tmp_path):
    arrays = [np.empty((0, 2)), np.array([True, False, True]), np.arange(6, dtype="f4").reshape(2, 3).T]
    save(tmp_path / "p", arrays)
    for stored, array in zip(load(tmp_path / "p", list), arrays, strict=True):
        np.testing.assert_array_equal(stored, array, strict=True)


def test_a_cut_file_is_refused(tmp_path):
    save(tmp_path / "h", Header([], None, 0))
    (tmp_path / "h").write_bytes((tmp_path / "h").read_bytes()[:-20])
    with pytest.raises(InputError, match="not a whole file"):
        load(tmp_path / "h", Header)


@pytest.mark.parametrize(
    ("outline", "cause"),
    [
        ({"format": 99, "content": None}, "newer Rangecast"),
        ({"format": 1, "content": {"type": "base.storage.Path", "fields": {}}}, "unknown kind"),
        ({"format": 3, "content": {"type": "layers.stack.Layer", "fields": {"name": "a"}}}, "unknown kind"),
        (
            {"format": 2, "content": {"type": "projection.change.RangeChange", "fields": {"area": []}}},
            "outdated RangeChange; run its project again",
        ),
    ],
)
def test_foreign_content_is_refused(tmp_path, outline, cause):
    np.savez(tmp_path / "h.npz", outline=np.frombuffer(json.dumps(outline).encode(), np.uint8))
    with pytest.raises(InputError, match=cause):
        load(tmp_path / "h.npz", Header)


def test_each_purpose_has_its_own_repeatable_numbers():
    draws = [generator(*key).random() for key in [(0, "a", "b"), (0, "a", "b"), (0, "ab"), (1, "a", "b")]]
    assert draws[0] == draws[1]
    assert len(set(draws)) == 3
