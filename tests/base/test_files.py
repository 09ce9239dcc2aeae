import pytest

from rangecast.base.errors import InputError
from rangecast.base.files import find_files, find_maps, with_sources


def test_brackets_in_a_path_are_no_pattern(tmp_path):
    (tmp_path / "a [1].csv").touch()
    assert find_files([str(tmp_path / "a [1].csv")], "key") == [str(tmp_path / "a [1].csv")]
    with pytest.raises(InputError, match="key: no file matches"):
        find_files([str(tmp_path / "*.tif")], "key")


def test_a_map_comes_with_the_side_files_that_change_its_meaning(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ["a.1.bil", "a.1.hdr", "a.1.prj", "a.1.qml", "a.2.hdr", "B.SHP", "B.DBF", "c.tif"]:
        (tmp_path / name).touch()
    (tmp_path / "a.1.bil.aux.xml").write_text("<PAMDataset><Histograms/></PAMDataset>")
    (tmp_path / "c.tif.aux.xml").write_text("<PAMDataset><NoDataValue>0</NoDataValue></PAMDataset>")
    found = find_maps(["*.bil", "B.SHP", "c.tif"], "key")
    assert found == ["a.1.bil", "B.SHP", "c.tif", "a.1.hdr", "a.1.prj", "B.DBF", "c.tif.aux.xml"]


def test_a_vrt_comes_with_all_that_it_reads(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "maps").mkdir()
    for name in ["maps/a&b.bil", "maps/a&b.hdr", "maps/c.nc", "d.zip"]:
        (tmp_path / name).touch()
    beside = ["inner.vrt", "a&amp;b.bil", 'NETCDF:"c.nc":rain', "absent.tif"]
    sources = [f'<SourceFilename relativeToVRT="1">{name}</SourceFilename>' for name in beside]
    (tmp_path / "maps/outer.vrt").write_text("".join(sources))
    (tmp_path / "maps/inner.vrt").write_text(
        "<SourceDataset>/vsizip/d.zip/rain.tif</SourceDataset><SourceFilename>maps/outer.vrt</SourceFilename>"
    )
    found = [path.name for path in with_sources(tmp_path / "maps/outer.vrt")]
    assert found == ["outer.vrt", "inner.vrt", "a&b.bil", "a&b.hdr", "c.nc", "d.zip"]
