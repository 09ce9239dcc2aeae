"""GBIF's records of some species, as a zip file like its simple downloads.

pygbif is not used: it sends the account's password over plain HTTP, and neither retries nor resumes.
"""

import logging
import os
import shutil
import time
from dataclasses import asdict
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from rangecast.base.errors import InputError
from rangecast.base.files import sha256_of
from rangecast.retrieve.settings import Method
from rangecast.retrieve.taxa import API, CHECKLIST, Taxon, cache_name, search_page
from rangecast.retrieve.web import ask, fetch, forget, recall, remember, today

logger = logging.getLogger(__name__)

PAGE = 300
# Search serves no record beyond this one. It bounds all species together too, since GBIF wants long jobs as downloads.
SEARCH_LIMIT = 100_000
FEW_RECORDS = 10_000
POLL_SECONDS = 30
WAITING = ("PREPARING", "RUNNING", "SUSPENDED")
COLUMNS = """gbifID datasetKey kingdom phylum class order family genus species taxonRank scientificName countryCode
occurrenceStatus individualCount decimalLatitude decimalLongitude coordinateUncertaintyInMeters coordinatePrecision
eventDate year basisOfRecord license establishmentMeans issue""".split()  # noqa: SIM905
ACCOUNT = "set GBIF_USER and GBIF_PWD in the environment to the user name and password of a free account at gbif.org"


def retrieve_records(taxa: list[Taxon], method: Method, archive: Path) -> dict[str, Any]:
    """Write the archive, and return the record of its source."""
    total = sum(taxon.records for taxon in taxa)
    if not total:
        raise InputError("retrieve.species: GBIF has no records with coordinates of any of them")
    if method == "auto":
        # What was fetched before is kept, with or without an account now.
        searched = all(recall(cache_name("search", taxon.key)) for taxon in taxa)
        worth_it = total > SEARCH_LIMIT or (total > FEW_RECORDS and _account() and not searched)
        method = "download" if worth_it or recall(_request_name(taxa)) else "search"
    source = _download(taxa, archive) if method == "download" else _search(taxa, archive)
    return {"method": method, **source, **CHECKLIST, "sha256": sha256_of(archive), "taxa": list(map(asdict, taxa))}


def _search(taxa: list[Taxon], archive: Path) -> dict[str, Any]:
    if (total := sum(taxon.records for taxon in taxa)) > SEARCH_LIMIT:
        raise InputError(f"retrieve.method: search cannot give all {total:,} records; use `download`, and {ACCOUNT}")
    names = {taxon: cache_name("search", taxon.key) for taxon in taxa}
    found = [recall(name) or remember(name, _all_pages(taxon)) for taxon, name in names.items()]
    lines = ["\t".join(COLUMNS), *(line for part in found for line in part["lines"]), ""]
    with ZipFile(archive, "w") as file:
        # A ZipInfo has a fixed date, so the same records give the same file.
        file.writestr(ZipInfo("occurrences.csv"), "\n".join(lines), ZIP_DEFLATED)
    return {"url": f"{API}/v1/occurrence/search", "retrieved": min(part["retrieved"] for part in found), "doi": None}


def _all_pages(taxon: Taxon) -> dict[str, Any]:
    lines: dict[int, str] = {}
    offset = 0
    while True:
        page = search_page(taxon.key, offset, min(PAGE, SEARCH_LIMIT - offset))
        lines |= {record["key"]: _line(record, taxon) for record in page["results"]}
        offset += len(page["results"])
        if page["endOfRecords"] or not page["results"] or offset >= SEARCH_LIMIT:
            break
    if len(lines) < page["count"]:
        raise InputError(
            f"GBIF's search gave {len(lines):,} of the {page['count']:,} records of {taxon.name}; "
            "run again, or set `retrieve.method: download`"
        )
    return {"retrieved": today(), "lines": [lines[key] for key in sorted(lines)]}


def _line(record: dict[str, Any], taxon: Taxon) -> str:
    values = record | {"gbifID": record["key"], "species": taxon.name, "issue": ";".join(record.get("issues", []))}
    return "\t".join("" if values.get(name) is None else " ".join(str(values[name]).split()) for name in COLUMNS)


def _download(taxa: list[Taxon], archive: Path) -> dict[str, Any]:
    # The key is kept before the wait, so an interrupted run takes up the same download.
    name = _request_name(taxa)
    request = recall(name) or remember(name, {"key": _request(taxa)})
    if "doi" not in request:
        request = remember(name, request | {"doi": _wait_for(request["key"], name)})
    path, source = fetch(f"{API}/v1/occurrence/download/request/{request['key']}.zip")
    shutil.copyfile(path, archive)
    return source | request


def _request(taxa: list[Taxon]) -> str:
    if not (account := _account()):
        raise InputError(f"GBIF has {sum(taxon.records for taxon in taxa):,} records; to download them, {ACCOUNT}")
    conditions = [
        {"type": "in", "key": "TAXON_KEY", "values": [taxon.key for taxon in taxa], **CHECKLIST},
        {"type": "equals", "key": "HAS_COORDINATE", "value": "true"},
        {"type": "equals", "key": "OCCURRENCE_STATUS", "value": "PRESENT"},
    ]
    body = {"creator": account[0], "sendNotification": False, "format": "SIMPLE_CSV", **CHECKLIST}
    body["predicate"] = {"type": "and", "predicates": conditions}
    refusals = {
        401: "GBIF refused the account; GBIF_USER is the user name, not the e-mail address",
        429: "GBIF is still preparing other downloads of this account; run again when they are done",
    }
    # As bytes, since requests would encode a password as Latin-1.
    login = tuple(part.encode() for part in account)
    response = ask(f"{API}/v1/occurrence/download/request", "POST", tuple(refusals), json=body, auth=login)
    if not response.ok:
        raise InputError(refusals[response.status_code])
    return response.text.strip()


def _wait_for(key: str, name: str) -> str:
    """The DOI of the download, once GBIF has prepared it."""
    while (state := ask(f"{API}/v1/occurrence/download/{key}").json())["status"] in WAITING:
        logger.info("GBIF download %s is %s", key, state["status"])
        time.sleep(POLL_SECONDS)
    if state["status"] != "SUCCEEDED":
        forget(name)
        raise InputError(f"GBIF download {key} ended as {state['status']}; run again to ask for a new one")
    return state["doi"]


def _request_name(taxa: list[Taxon]) -> str:
    return cache_name("download", *(taxon.key for taxon in taxa))


def _account() -> tuple[str, str] | None:
    user, password = os.environ.get("GBIF_USER"), os.environ.get("GBIF_PWD")
    return (user, password) if user and password else None
