"""Which of a scenario's layers stands for which of today's: by meaning, never by order."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import reduce
from operator import and_

from rangecast.base.errors import InputError
from rangecast.base.wording import listing
from rangecast.layers.names import find_layer, find_layers, words
from rangecast.layers.sources import RasterBand
from rangecast.projection.settings import Scenario

PERIOD = re.compile(
    r"(?<![a-z])(ssp|rcp)[ _-]?\d[\d.-]*|(?<!\d)(19|20|21)\d\d(?!\d)s?"
    r"|(?<![a-z])(current|present|today|now|baseline|historical|future|past)(?![a-z])"
)
CLIMATE = re.compile(
    r"(temp|prec|rain|arid|clim|frost|snow|moist|humid|evap|drought|warm|cold|season|salin).*"
    r"|(wet|dry)(ness)?|wettest|driest|heat|sst|wind|srad|vapr"
    r"|t(min|max|mean|avg|ann|as|asmin|asmax)|pr|ppt|pet|aet|gdd|vpd|cmi|cwd|mat|bio"
)


def match_layers(
    today: Sequence[RasterBand], offered: Sequence[RasterBand], scenario: Scenario, key: str
) -> dict[str, RasterBand]:
    """The scenario's source for each of today's layers that changes. The others are static, and carry over."""
    names, offered_names = [source.name for source in today], [source.name for source in offered]
    static = find_layers(scenario.static, names, f"{key}.static")
    matched = {
        find_layer(name, names, f"{key}.layers"): offered[offered_names.index(find_layer(given, offered_names, key))]
        for name, given in scenario.layers.items()
    }
    free = [source for source in offered if source not in matched.values()]
    found = _candidates([source for source in today if source.name not in {*matched, *static}], free, key)
    for name, sources in found.items():
        if len(sources) > 1:
            raise InputError(
                f"{key}: {name} could be any of {listing([_describe(source) for source in sources])}. Give one "
                "climate model and period in each scenario, or state the mapping under `layers`"
            )
    matched |= {name: sources[0] for name, sources in found.items() if sources}
    spare = [source for source in offered if source not in matched.values()]
    absent = [source for source in today if source.name not in {*matched, *static}]
    # A layer that nothing took may be the absent one under another name, so then none is assumed to be static.
    doubtful = not matched or any(source.bioclim is None for source in spare)
    changed = [source for source in today if source.name in matched]
    if missing := [source.name for source in absent if doubtful or _changes_with(source, changed)]:
        unused = f" Its unused layers are {listing([source.name for source in spare])}." if spare else ""
        raise InputError(
            f"{key}: has no layer for {listing(missing)}.{unused} Add the file, state the mapping under `layers`, "
            "or list under `static` what stays as it is today"
        )
    return {s.name: replace(matched[s.name], categorical=s.categorical, nodata=s.nodata) for s in changed}


def describe_matches(today: Sequence[str], matched: dict[str, RasterBand]) -> list[str]:
    static = [name for name in today if name not in matched]
    pairs = [f"{name} from {_describe(source)}" for name, source in matched.items()]
    return [f"Layers: {listing(pairs)}.", *([f"As today: {listing(static)}."] if static else [])]


def _candidates(today: Sequence[RasterBand], offered: Sequence[RasterBand], key: str) -> dict[str, list[RasterBand]]:
    label = key.removeprefix("scenarios.")
    cores = {source.name: _core(source.name, label) for source in [*today, *offered]}
    # Words in all the scenario's names, such as its climate model, say nothing of the variable.
    common = reduce(and_, (cores[source.name] for source in offered)) if len(offered) > 1 else Counter()
    numbers, taken = Counter(source.bioclim for source in today), {source.name.casefold() for source in today}
    one_file = len({source.dataset for source in today if source.one_of}) == 1

    def same(old: RasterBand, new: RasterBand) -> bool:
        if new.name.casefold() in taken and not new.one_of:
            return new.name.casefold() == old.name.casefold()
        if old.bioclim and new.bioclim and numbers[old.bioclim] == 1:
            return old.bioclim == new.bioclim
        if old.one_of and new.one_of and (one_file or (old.one_of, old.band) != (new.one_of, new.band)):
            return (old.one_of, old.band) == (new.one_of, new.band)
        own, other = cores[old.name], cores[new.name]
        return own <= other <= own + common and bool(own or not other) and bool(old.one_of) >= bool(new.one_of)

    return {old.name: [new for new in offered if same(old, new)] for old in today}


def _core(name: str, label: str) -> Counter[str]:
    """A name's words, without those for a period or for this scenario."""
    spaced = f" {' '.join(words(PERIOD.sub(' ', name.casefold())))} "
    return Counter(spaced.replace(f" {' '.join(words(label))} ", " ").split() or spaced.split())


def _changes_with(layer: RasterBand, changed: Sequence[RasterBand]) -> bool:
    """Whether a layer is climate, or one of a numbered series of which others change."""

    def series(source: RasterBand) -> list[str]:
        return [word for word in words(source.name) if not word.isdecimal()]

    climate = layer.bioclim or any(CLIMATE.fullmatch(word) for word in words(layer.name))
    kin = any(series(layer) == series(other) for other in changed)
    return bool(climate or kin) and not layer.categorical


def _describe(source: RasterBand) -> str:
    return source.file if source.name in source.file else f"{source.name} in {source.file}"
