"""Keeps what each part of "bin/test --full" came to, and prints the table of all.

usage: test_results.py begin|passed FOLDER DIGEST PART, end FOLDER DIGEST PART STATUS, or table FOLDER DIGEST PART...
"""
import json
import sys
import time
from collections import Counter
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Optional
from xml.etree import ElementTree


@dataclass
class Result:
    """One run of a part. It has no status while it runs, or if it was cut short."""

    digest: str
    began: float
    minutes: float = 0
    status: Optional[int] = None
    passed: int = 0
    failed: list[str] = field(default_factory=list)
    skip_reasons: list[str] = field(default_factory=list)

    def verdict(self, digest: str) -> str:
        word = "cut short" if self.status is None else "FAILED" if self.status else "passed"
        return word if self.digest == digest else word + ", on other files"


def read(folder: Path, part: str) -> Optional[Result]:
    file = folder / (part + ".json")
    return Result(**json.loads(file.read_text())) if file.exists() else None


def write(folder: Path, part: str, result: Result) -> None:
    draft = folder / (part + ".new")
    draft.write_text(json.dumps(asdict(result)))
    draft.replace(folder / (part + ".json"))


def count_cases(result: Result) -> None:
    """Adds those of the reports that Surefire has written since the part began."""
    for pattern in ("*", "*/*"):
        for report in Path().glob(pattern + "/target/surefire-reports/TEST-*.xml"):
            if report.stat().st_mtime < result.began:
                continue
            for case in ElementTree.parse(report).iter("testcase"):
                skipped = case.find("skipped")
                if case.find("failure") is not None or case.find("error") is not None:
                    result.failed.append(case.get("classname", "").rpartition(".")[2] + "." + case.get("name", ""))
                elif skipped is not None:
                    reason = skipped.get("message") or (skipped.text or "").partition("\n")[0]
                    result.skip_reasons.append(reason.rpartition("Assumption failed: ")[2])
                else:
                    result.passed += 1


def print_table(folder: Path, digest: str, parts: list[str]) -> None:
    row = "{:12}{:>8}{:>8}{:>9}{:>9}  {}"
    print(row.format("PART", "PASSED", "FAILED", "SKIPPED", "MINUTES", "RESULT"))
    notes = []
    for part in parts:
        result = read(folder, part)
        if result is None:
            print(row.format(part, "", "", "", "", "not run"))
            continue
        print(row.format(part, result.passed, len(result.failed), len(result.skip_reasons), round(result.minutes), result.verdict(digest)))
        notes += [f"{part}: failed: {case}" for case in result.failed]
        notes += [f"{part}: {count} skipped: {reason}" for reason, count in Counter(result.skip_reasons).items()]
    print("", *notes, sep="\n")


def main(verb: str, folder: Path, digest: str, rest: list[str]) -> int:
    if verb == "table":
        print_table(folder, digest, rest)
    elif verb == "begin":
        write(folder, rest[0], Result(digest, time.time()))
    elif (result := read(folder, rest[0])) is None:
        return 1
    elif verb == "passed":
        return 0 if result.verdict(digest) == "passed" else 1
    else:
        result.status = int(rest[1])
        result.minutes = (time.time() - result.began) / 60
        count_cases(result)
        write(folder, rest[0], result)
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1], Path(sys.argv[2]), sys.argv[3], sys.argv[4:]))
