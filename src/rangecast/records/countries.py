"""Roughly where countries lie."""

from functools import cache

from rangecast.base.names import column_key

Disc = tuple[float, float, float]  # longitude, latitude and a radius in km


def disc_of(country: str) -> Disc | None:
    """A disc that takes in nearly all of a country, by its name or ISO code."""
    return _discs().get(column_key(country))


@cache
def centres_with_areas() -> list[tuple[list[str], float, float, float]]:
    """Each country's names, its centre's longitude and latitude, and its area in km²."""
    from countryinfo import all_countries

    found = []
    for one in all_countries():
        if centre := one.latlng():
            names = [one.name(), *(one.iso() or {}).values(), *(one.alt_spellings() or [])]
            found.append((list(map(str, names)), float(centre[1]), float(centre[0]), float(one.area() or 0)))
    return found


@cache
def _discs() -> dict[str, Disc]:
    # Few countries are round, so the radius is generous.
    return {
        column_key(name): (lon, lat, 300 + 1.5 * area**0.5)
        for names, lon, lat, area in centres_with_areas()
        for name in names
        if column_key(name) not in ("", "na")  # more often missing than Namibia
    }
