"""Follow a run through Snakemake's log, and show species done in place of its messages."""

import logging
import re
import sys
import time
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from textwrap import dedent
from typing import Any

from snakemake.logging import logger
from snakemake_interface_logger_plugins.common import LogEvent

# Snakemake's words for a job's failure, which is reported from the job's own log.
ECHOES = re.compile(r"CalledProcessError|Exiting because a job|At least one job did not|Shutting down")
INTERRUPTION = re.compile(r"Terminating processes on user request|Will exit after finishing")
# What the rules say of the user's input, inside Snakemake's account of where they said it.
REFUSAL = re.compile(r"WorkflowError[^\n]*:\n(.*?)\n(?:Wildcards:|  File ).*, in (?:checked|needed)\b", re.S)
UNKNOWN_TARGET = re.compile(r"MissingRuleException:\nNo rule to produce (.*?)(?: \(if you use|$)")
# A job's message runs up to the next one, or to its traceback.
MESSAGE = re.compile(r"^([A-Z]+) rangecast[\w.]*: (.*?)\n(?=[A-Z]+ [\w.]+: |Traceback|\Z)", re.M | re.S)
UNTOLD = "The job was stopped before it could say why. It may have run out of memory, time or disk space."


@dataclass(frozen=True)
class Failure:
    rule: str
    species: str | None
    log: str
    cause: str
    began: bool  # or it was only grouped with a job that was stopped


def messages_in(log: str, level: str) -> list[str]:
    return [message for found, message in MESSAGE.findall(_text_of(log)) if found == level]


def _text_of(log: str) -> str:
    return Path(log).read_text(errors="replace") if Path(log).is_file() else ""


@dataclass(eq=False)
class Progress(logging.Filter):
    """A filter for Snakemake's logger. With `chatty`, it only watches."""

    chatty: bool = False
    workflow: Any = None
    finished: int = 0
    interrupted: bool = False
    rules_run: set[str] = field(default_factory=set)
    failures: dict[str, Failure] = field(default_factory=dict)
    warnings: Counter[str] = field(default_factory=Counter)
    _started: dict[int, dict[str, Any]] = field(default_factory=dict)
    _group_advice: str = UNTOLD
    _shown: float = -float("inf")

    def filter(self, record: logging.LogRecord) -> bool:
        event = vars(record)
        match event.get("event"):
            case LogEvent.JOB_INFO:
                self._started[event["jobid"]] = {key: event[key] for key in ("rule_name", "wildcards", "log")}
                if event["log"]:
                    self._show(event["rule_name"])
            case LogEvent.JOB_FINISHED:
                self._note_success(self._started.pop(event["job_id"]))
            case LogEvent.JOB_ERROR:
                self._note_failure(self._started[event["jobid"]], event["rule_msg"] or self._group_advice)
            case LogEvent.GROUP_ERROR:
                self._group_advice = f"{UNTOLD} See {', '.join(event['aux_logs'])}."
            case None if INTERRUPTION.match(record.getMessage()):
                self.interrupted = True
            case _ if record.levelno >= logging.WARNING and not ECHOES.search(record.getMessage()):
                self.clear()
                if refusal := REFUSAL.search(record.getMessage()):
                    print(f"Error: {dedent(refusal[1])}", file=sys.stderr)
                    return self.chatty
                if unknown := UNKNOWN_TARGET.search(record.getMessage()):
                    print(f"Error: there is no target or result {unknown[1]!r}; see --help", file=sys.stderr)
                    return self.chatty
                return True
        return self.chatty

    def clear(self) -> None:
        if sys.stderr.isatty():
            print("\r\033[K", end="", file=sys.stderr, flush=True)

    def _note_success(self, job: dict[str, Any]) -> None:
        self.finished += bool(job["log"])
        self.rules_run.add(job["rule_name"])
        for log in job["log"]:
            self.failures.pop(log, None)
            self.warnings.update(set(messages_in(log, "WARNING")))

    def _note_failure(self, job: dict[str, Any], from_executor: str) -> None:
        for log in job["log"]:
            errors = messages_in(log, "ERROR")
            # A group fails as a whole, and takes along jobs that ended well.
            if errors or not any(text.startswith("Used ") for text in messages_in(log, "INFO")):
                cause = errors[-1] if errors else from_executor
                began = Path(log).is_file() and Path(log).stat().st_size > 0
                self.failures[log] = Failure(job["rule_name"], job["wildcards"].get("species"), log, cause, began)
                if errors and not {"species", "study"} & job["wildcards"].keys() and "\nTraceback" not in _text_of(log):
                    # An input that serves all species was refused. Hours of other jobs would keep that from the user.
                    self.workflow.scheduler.keepgoing = False

    def _show(self, rule: str) -> None:
        live = sys.stderr.isatty()
        if self.chatty or time.monotonic() - self._shown < (0.5 if live else 15):
            return
        self._shown = time.monotonic()
        species = {job.wildcards_dict.get("species") for job in self.workflow.dag.jobs} - {None}
        waiting = {job.wildcards_dict.get("species") for job in self.workflow.dag.needrun_jobs()}
        failed = {failure.species for failure in self.failures.values()} - {None}
        line = f"{len(species - waiting):,} of {len(species):,} species done" if species else "Preparing"
        line += f", {len(failed):,} failed" if failed else ""
        self.clear()
        print(f"{line} (now: {rule})", end="" if live else "\n", file=sys.stderr, flush=True)


def follow(workflow: Any) -> None:
    """Give the workflow, which holds the plan, to whoever shows the progress."""
    for watcher in logger.filters:
        if isinstance(watcher, Progress):
            watcher.workflow = workflow
