"""Which of an occurrence file's columns plays which role."""

from collections.abc import Collection, Mapping
from dataclasses import replace

from rangecast.base.errors import InputError
from rangecast.base.formats import Table
from rangecast.base.tables import COORDINATE_NAMES, coordinate_columns, find_column, require_column
from rangecast.base.wording import listing

USUAL_NAMES = {
    "id": ("gbifID", "occurrenceID", "id", "record_id", "observation_id"),
    "species": ("species", "taxon_species_name", "species_name", "GBIF_species_name", "binomial"),
    "accepted": ("accepted_species", "accepted_name", "acceptedScientificName", "acceptedNameUsage"),
    "scientific": ("scientificName", "sci_name", "latin_name"),
    "label": ("taxon", "taxon_name", "sp", "spp", "name", "spid", "species_code", "species_id"),
    "genus": ("genus",),
    "epithet": ("specificEpithet", "epithet"),
    "rank": ("taxonRank",),
    "kind": ("iconic_taxon_name",),
    "group": ("group", "target_group"),
    "year": ("year",),
    "date": ("eventDate", "observed_on", "date", "observation_date", "collection_date", "date_collected"),
    "presence": (
        *("occurrenceStatus", "presence", "present", "presence_absence", "pres_abs", "pres", "pa"),
        *("occurrence", "occ", "detected", "detection", "observed"),
    ),
    "individuals": ("individualCount", "count", "abundance"),
    "basis": ("basisOfRecord",),
    "establishment": ("establishmentMeans",),
    "degree": ("degreeOfEstablishment",),
    "captive": ("captive_cultivated", "captive", "cultivated"),
    "grade": ("quality_grade",),
    "score": ("score", "FirstResPLv2Score", "identification_score"),
    "issues": ("issue", "issues"),
    "flagged": ("hasGeospatialIssues", "hasGeospatialIssue"),
    "obscured": ("coordinates_obscured",),
    "uncertainty": ("coordinateUncertaintyInMeters", "positional_accuracy", "uncertainty", "uncertainty_m"),
    "country": ("countryCode", "country", "country_name", "place_country_name", "iso2", "iso3"),
    "centroid_distance": ("distanceFromCentroidInMeters",),
}
NAME_ROLES = ("species", "accepted", "scientific", "label", "genus", "epithet")
EXPECTED = (*COORDINATE_NAMES, *(name for role in NAME_ROLES for name in USUAL_NAMES[role]))


def find_roles(table: Table, given: Mapping[str, str], predictors: Collection[str] = ()) -> dict[str, str]:
    """The column of each role that the file has. A predictor that happens to be called `score` has no role."""
    free = replace(table, columns=[name for name in table.columns if name not in predictors])
    found = {role: column for role, names in USUAL_NAMES.items() if (column := find_column(free, *names))}
    if "formation" in table.columns and found.get("group") == "group":
        del found["group"]  # in Darwin Core, a group of rock strata
    if "issues" in found:
        found.pop("country", None)  # GBIF has compared each record with its country
    named = {role: column for role, name in given.items() if (column := find_column(table, name))}
    # Of several files, some may have the usual names; a name that fits no column and has no stand-in is a mistake.
    for role in given.keys() - named.keys() - found.keys() - {"x", "y"}:
        if role != "species" or not _name_roles(found):
            require_column(table, table.path, given[role], advice=f"See `occurrences.columns.{role}`.")
    naming = ["species"] if "species" in named else _name_roles(found)
    if not naming:
        if find_column(table, *COORDINATE_NAMES) is None:
            raise InputError(
                f"{table.path}: is not a table of occurrences, as it has columns for neither species nor coordinates "
                f"(it has {listing(table.columns)}). Unusual names go under `occurrences.columns`."
            )
        require_column(table, table.path, "species", "scientificName", advice="Set `occurrences.columns.species`.")
    roles = {role: column for role, column in (found | named).items() if role not in NAME_ROLES or role in naming}
    return roles | dict(zip("xy", coordinate_columns(table, table.path, given)))


def _name_roles(found: Mapping[str, str]) -> list[str]:
    """The columns that the species' name is taken from."""
    if "species" in found and "scientific" in found and ("rank" in found or "grade" in found):
        # GBIF and iNaturalist give the accepted species, and leave it empty for higher ranks.
        return ["species"]
    parts = ["genus", "epithet"] if "genus" in found and "epithet" in found else []
    if "species" in found:
        roles = ["accepted", "species", "genus", "scientific"]
    elif "scientific" in found or parts:
        roles = ["accepted", "scientific", *parts]
    else:
        roles = ["accepted", "label"]
    return [role for role in roles if role in found]
