import pytest

from rangecast.base.errors import InputError
from rangecast.prediction.sites import read_sites
from tests.made import globe


@pytest.mark.parametrize("column", ["Site", "site_id", "Plot", "name"])
def test_sites_keep_their_names(tmp_path, column):
    stack, path, text = globe(tmp_path, 10.0), tmp_path / "sites.csv", f"lon,lat,{column}\n18.96,69.65,Tromsø\n"
    path.write_text(text, encoding="utf-8")
    assert read_sites(path, stack, {}).names == ["Tromsø"]
    path.write_text(text, encoding="cp1252")
    with pytest.raises(InputError, match="not UTF-8"):
        read_sites(path, stack, {})
