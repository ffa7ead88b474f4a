import struct
import zlib

import numpy as np
import pytest
from drawn_maps import save_map
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from pbrms_ros.errors import InputError
from pbrms_ros.worlds.nav2_map import load_map

SHADES = [[0, 50, 89, 90, 100, 128, 205, 206, 254]]
TRINARY = [100, 100, 100, -1, -1, -1, -1, 0, 0]


def values(path):
    return load_map(path).values[0].tolist()


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({}, TRINARY),
        ({"mode": "Trinary", "negate": False, "a_key_of_some_tool": 1}, TRINARY),
        ({"negate": "no"}, TRINARY),
        ({"free_thresh": 0.25}, TRINARY),
        ({"free_thresh": 0.55}, [100, 100, 100, -1, -1, 0, -1, 0, 0]),
        ({"negate": 1}, [0, -1, -1, -1, -1, -1, 100, 100, 100]),
        ({"negate": 2}, [0, -1, -1, -1, -1, -1, 100, 100, 100]),
        ({"mode": "scale"}, [100, 100, 100, 99, 91, 67, 0, 0, 0]),
        ({"mode": "raw"}, [0, 50, 89, 90, 100, -1, -1, -1, -1]),
        ({"mode": "raw", "negate": True}, [0, 50, 89, 90, 100, -1, -1, -1, -1]),
    ],
)
@pytest.mark.parametrize("image", ["map.pgm", "map.png"])
def test_modes_and_thresholds(tmp_path, image, settings, expected):
    assert values(save_map(tmp_path, SHADES, image, **settings)) == expected


def test_a_shade_on_a_threshold_belongs_to_it(tmp_path):
    path = save_map(tmp_path, [[0, 1, 254, 255]], free_thresh=0, occupied_thresh=1)
    assert values(path) == [100, -1, -1, 0]


def test_raw_values_are_free_up_to_the_threshold(tmp_path):
    path = save_map(tmp_path, [[0, 19, 20, 100, 255]], mode="raw")
    assert load_map(path).free.tolist() == [[True, True, False, False, False]]


@pytest.mark.parametrize(("mode", "expected"), [("trinary", -1), ("scale", -1), ("raw", 0)])
def test_transparent_pixels_are_unknown(tmp_path, mode, expected):
    assert values(save_map(tmp_path, [[[0, 0, 0, 254]]], "map.png", mode=mode)) == [expected]


@pytest.mark.parametrize("mode", ["RGB", "RGBA", "LA", "P"])
def test_colour_images_read_like_grey_ones(tmp_path, mode):
    Image.fromarray(np.array(SHADES, np.uint8)).convert(mode).save(tmp_path / "map.png")
    assert values(save_map(tmp_path, None, "map.png")) == TRINARY


@pytest.mark.parametrize("image", ["map.bmp", "map.gif", "map.tif"])
def test_other_formats_that_nav2_reads(tmp_path, image):
    assert values(save_map(tmp_path, SHADES, image)) == TRINARY


@pytest.mark.parametrize("white", [np.uint8(255), np.uint16(65_535)])
def test_a_shade_that_is_marked_transparent_is_unknown(tmp_path, white):
    pixels = np.array([[0, white - 1, white]], white.dtype)
    Image.fromarray(pixels).save(tmp_path / "map.png", transparency=int(white))
    assert values(save_map(tmp_path, None, "map.png")) == [100, 0, -1]


@pytest.mark.parametrize("image", ["map.pgm", "map.png", "map.tif"])
def test_sixteen_bits_are_scaled(tmp_path, image):
    assert values(save_map(tmp_path, np.array(SHADES, np.uint16) * 257, image)) == TRINARY


def test_a_text_pgm_with_comments_and_its_own_maximum(tmp_path):
    (tmp_path / "map.pgm").write_text("P2\n# made by hand\n3 1\n# white\n15\n0 8 15\n")
    assert values(save_map(tmp_path, None)) == [100, -1, 0]


def test_the_image_may_be_anywhere(tmp_path):
    (tmp_path / "é b").mkdir()
    save_map(tmp_path / "é b", SHADES)
    assert values(save_map(tmp_path, None, str(tmp_path / "é b" / "map.pgm"))) == TRINARY


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"image": "absent.png"}, r"map.yaml:1: image: cannot read .*absent.png: No such file"),
        ({"image": "map.yaml"}, r"map.yaml:1: image: .* is not a PGM"),
        ({"resolution": 0}, "map.yaml:2: resolution: should be greater than 0"),
        ({"origin": [0, 0]}, "map.yaml:3: origin: .* at least 3"),
        ({"negate": None}, "negate: this key is required"),
        ({"negate": "maybe"}, "map.yaml:4: negate: should be a valid boolean"),
        ({"free_thresh": 19.6}, "map.yaml:6: free_thresh: should be less"),
        ({"mode": "binary"}, "map.yaml:7: mode: should be 'trinary', 'scale' or 'raw'"),
    ],
)
def test_a_wrong_map_is_refused(tmp_path, settings, message):
    save_map(tmp_path, SHADES)
    with pytest.raises(InputError, match=message):
        load_map(save_map(tmp_path, None, **settings))


@pytest.mark.parametrize("side", [7000, 10_000, 100_000])
def test_a_huge_image_is_refused_by_its_header(tmp_path, side):
    def chunk(body):
        return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))

    header = chunk(b"IHDR" + struct.pack(">IIBBBBB", side, side, 8, 0, 0, 0, 0))
    (tmp_path / "map.png").write_bytes(b"\x89PNG\r\n\x1a\n" + header + chunk(b"IDAT"))
    (tmp_path / "map.pgm").write_text(f"P5 {side} {side} 255\n")
    for image in ("map.png", "map.pgm"):
        with pytest.raises(InputError, match="limit of 40,000,000 pixels"):
            load_map(save_map(tmp_path, None, image))


@given(
    st.sampled_from(["map.png", "map.pgm", "map.bmp", "map.gif", "map.tif"]),
    st.integers(0, 90),
    st.binary(max_size=3),
    st.booleans(),
)
def test_a_damaged_image_loads_or_is_refused(tmp_path, image, at, noise, cut):
    path = save_map(tmp_path, SHADES * 9, image)
    whole = (tmp_path / image).read_bytes()
    (tmp_path / image).write_bytes(whole[:at] + noise + (b"" if cut else whole[at + len(noise) :]))
    try:
        assert -1 <= load_map(path).values.min() <= 100
    except InputError as error:
        assert str(error).startswith(f"{path}:1: image: ")
