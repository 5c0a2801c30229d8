"""Nothing half written, nothing overwritten, and versions checked."""

import errno

import numpy as np
import pytest

from striate.io import atomic, check_outputs, load_arrays, save_arrays


@pytest.mark.parametrize("fault", [OSError(errno.ENOSPC, "No space left"), KeyboardInterrupt()])
def test_a_failed_write_leaves_the_old_file(tmp_path, fault):
    (path := tmp_path / "result.csv").write_text("old")

    def write():
        with atomic(path) as temporary:
            temporary.write_text("half")
            raise fault

    with pytest.raises(type(fault)) as caught:
        write()
    assert path.read_text() == "old"
    assert list(tmp_path.iterdir()) == [path]
    assert isinstance(fault, KeyboardInterrupt) or "result.csv" in str(caught.value)


def test_inputs_and_folders_are_not_outputs(tmp_path):
    (source := tmp_path / "a.png").touch()
    (tmp_path / "link.png").hardlink_to(source)
    check_outputs([tmp_path / "new.png"], [source])
    with pytest.raises(ValueError, match=r"a.png is an input"):
        check_outputs([tmp_path / "link.png"], [tmp_path / "absent.png", source])
    with pytest.raises(ValueError, match="folder"):
        check_outputs([tmp_path], [])


def test_arrays_carry_their_kind_and_version(tmp_path):
    save_arrays(path := tmp_path / "saved", "study", 2, {"x": np.arange(3), "name": "é"})
    loaded = load_arrays(path, "study", 3)
    assert (list(loaded["x"]), loaded["name"], loaded["format_version"]) == ([0, 1, 2], "é", 2)
    with pytest.raises(ValueError, match="upgrade"):
        load_arrays(path, "study", 1)
    with pytest.raises(ValueError, match="not a saved model: it holds study"):
        load_arrays(path, "model", 2)
    with pytest.raises(ValueError, match="'x' cannot be saved"):
        save_arrays(path, "study", 2, {"x": None})
    path.write_bytes(path.read_bytes()[:-30])
    with pytest.raises(ValueError, match="damaged"):
        load_arrays(path, "study", 2)
