"""A logger plugin for Snakemake, which follows a run by its events and shows one line in place of its messages."""

import logging
import re
import sys
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from snakemake_interface_logger_plugins.base import LogHandlerBase
from snakemake_interface_logger_plugins.common import LogEvent

# A message in a job's log runs up to the next one, or to its traceback.
MESSAGE = re.compile(r"^([A-Z]+) rangecast[\w.]*: (.*?)\n(?=[A-Z]+ [\w.]+: |Traceback|\Z)", re.M | re.S)
UNTOLD = "The job was stopped before it could say why. It may have run out of memory, time or disk space."


@dataclass(frozen=True)
class Failure:
    rule: str
    species: str | None
    log: str
    cause: str
    began: bool  # or it was only grouped with a job that was stopped


@dataclass
class Run:
    """What has happened so far. Snakemake makes the plugin's handler itself, so all share the one below."""

    finished: int = 0
    rules: set[str] = field(default_factory=set)
    failures: dict[str, Failure] = field(default_factory=dict)
    warnings: Counter[str] = field(default_factory=Counter)
    errors: list[tuple[str, str]] = field(default_factory=list)  # Snakemake's own, with their exceptions' names
    input_error: str = ""  # what the rules last found wrong with the user's input
    stopping: bool = False
    end: Callable[[], None] | None = None  # the workflow's handler for the end of a run, until it has been called


RUN = Run()


class LogHandler(LogHandlerBase):
    writes_to_file = needs_rulegraph = False
    has_filter = has_formatter = True

    def __post_init__(self) -> None:
        self.jobs: dict[int, dict[str, Any]] = {}
        self.count, self.advice, self.shown, self.job_failed = "Preparing", UNTOLD, -float("inf"), False

    @property
    def writes_to_stream(self) -> bool:
        """Otherwise Snakemake shows its own messages, and this handler only watches."""
        return not (self.common_settings.verbose or self.common_settings.printshellcmds)

    def emit(self, record: logging.LogRecord) -> None:
        event = vars(record)
        match event.get("event"):
            case LogEvent.JOB_INFO:
                self.jobs[event["jobid"]] = {key: event[key] for key in ("rule_name", "wildcards", "log")}
                if event["log"]:
                    self._show(event["rule_name"])
            case LogEvent.PROGRESS:
                self.count = f"{event['done']:,} of {event['total']:,} jobs done"
            case LogEvent.JOB_FINISHED:
                _note_success(self.jobs.pop(event["job_id"]))
            case LogEvent.JOB_ERROR:
                self.job_failed |= _note_failure(self.jobs[event["jobid"]], event["rule_msg"] or self.advice)
            case LogEvent.GROUP_ERROR:
                self.advice = f"{UNTOLD} See {', '.join(event['aux_logs'])}."
                RUN.errors.append(("", f"A submission failed. See {', '.join(event['aux_logs'])}."))
            case _ if record.levelno >= logging.ERROR and self.writes_to_stream:
                RUN.errors.append((event.get("exception", ""), record.getMessage()))
            case _ if record.levelno == logging.WARNING:
                self._write(f"{record.getMessage()}\n")

    def close(self) -> None:
        self._write("")
        if self.job_failed:  # its own log tells the cause better
            RUN.errors.clear()
        super().close()

    def _show(self, rule: str) -> None:
        live = sys.stderr.isatty()
        if time.monotonic() - self.shown >= (0.5 if live else 15):
            self.shown = time.monotonic()
            failed = {failure.species for failure in RUN.failures.values()} - {None}
            line = self.count + (f", {len(failed):,} species failed" if failed else "") + f" (now: {rule})"
            self._write(line if live else f"{line}\n")

    def _write(self, text: str) -> None:
        if self.writes_to_stream:
            print("\r\033[K" * sys.stderr.isatty() + text, end="", file=sys.stderr, flush=True)


def _note_success(job: dict[str, Any]) -> None:
    RUN.finished += bool(job["log"])
    RUN.rules.add(job["rule_name"])
    for log in job["log"]:
        RUN.failures.pop(log, None)
        RUN.warnings.update(set(_messages(_read(log), "WARNING")))


def _note_failure(job: dict[str, Any], from_executor: str) -> bool:
    for log in job["log"]:
        errors = _messages(text := _read(log), "ERROR")
        # A group fails as a whole, and takes along jobs that ended well.
        if errors or not any(message.startswith("Used ") for message in _messages(text, "INFO")):
            cause = errors[-1] if errors else from_executor
            RUN.failures[log] = Failure(job["rule_name"], job["wildcards"].get("species"), log, cause, bool(text))
        if errors and not {"species", "study"} & job["wildcards"].keys() and "\nTraceback" not in text:
            # An input that serves all species was refused. Hours of other jobs would keep that from the user.
            RUN.stopping = True
    return any(log in RUN.failures for log in job["log"])


def _messages(text: str, level: str) -> list[str]:
    return [message for found, message in MESSAGE.findall(text) if found == level]


def _read(log: str) -> str:
    try:
        return Path(log).read_text(errors="replace")
    except OSError:
        return ""
