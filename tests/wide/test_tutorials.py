"""The tutorials' workflows pass actionlint, and their commands work on the files that the reader is told to commit."""

import re
import shutil
import tempfile
import unittest
from pathlib import Path

from support.building import DEPS
from support.running import Run, run
from support.tutorials import DRIVER_TEAM, KERNEL_AUTHOR, WORKFLOW, follow, shell


class Workflows(unittest.TestCase):
    def push(self, page: Path) -> None:
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.home = Path(scratch.name)
        self.folder = follow(page, self.home)
        self.checkout = self.home / "checkout"
        linted = run(DEPS / "actionlint/bin/actionlint", WORKFLOW, cwd=self.folder)
        self.assertEqual(linted.code, 0, linted.output)
        self.workflow = (self.folder / WORKFLOW).read_text()
        self.committed = re.findall(r"`(.*?)`", re.findall(r"^Commit it with (.*?), and push", page.read_text(), re.M)[0])

    def paths(self) -> list[str]:
        """What the workflow caches or uploads."""
        return [word for word in re.findall(r"path:(.*(?:\n {12}.*)*)", self.workflow)[0].split() if word != "|"]

    def job(self, **variables: str) -> Run:
        """Runs in a new checkout, into which the previous job's cache is restored."""
        previous = self.home / "previous"
        if self.checkout.exists():
            self.checkout.rename(previous)
        self.checkout.mkdir()
        for name in self.committed:
            shutil.copy(self.folder / name, self.checkout)
        if previous.exists() and "actions/cache@" in self.workflow:
            shutil.copytree(previous / self.paths()[0], self.checkout / self.paths()[0])
        return shell(" && ".join(["cd checkout", *re.findall(r"- run: (.*)", self.workflow)]), self.home, **variables)

    def test_a_kernel_authors_second_job_hits_the_cache(self) -> None:
        self.push(KERNEL_AUTHOR)
        first, second = (self.job(GITHUB_RUN_ID=number, GPUCHECK_TRACE="1", GPUCHECK_VERBOSE="1") for number in "12")
        first.assert_passed()
        second.assert_passed()
        self.assertRegex(first.output, r"\bmiss\b")
        self.assertRegex(second.output, r"\bhit\b")
        self.assertNotRegex(second.output, r"\b(miss|stale)\b")

    def test_a_driver_teams_job_fails_only_on_a_new_failure(self) -> None:
        self.push(DRIVER_TEAM)
        self.job().assert_passed()
        baseline = self.folder / "baseline.csv"
        baseline.write_text(baseline.read_text().replace(",Fail", ",Pass"))
        self.assertEqual(self.job().code, 1)
        self.assertEqual([name for name in self.paths() if not (self.checkout / name).exists()], [])
