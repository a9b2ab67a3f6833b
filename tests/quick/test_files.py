"""Nothing that gpucheck writes or removes takes the place of a user's file."""

import os
from pathlib import Path

from support.building import program
from support.reports import ReportCase
from support.running import Run, run
from support.runtimes import POCL

FLAGS = ["--junit=", "--json=", "--html=", "--gtest_output=json:", "--write-baseline="]
USERS_FILES = {"k.cuh": b"#pragma once\n#define N 4\n", "x.npy": b"\x93NUMPY\1\0v\0{'descr'", "notes": b"buy milk\n",
               "package.json": b'{"name": "x"}\n', "pom.xml": b'<?xml version="1.0" encoding="UTF-8"?>\n<project/>\n',
               "index.html": b"<!DOCTYPE html><html lang=en>\n", "data.csv": b"x,y\n1.5,2\n"}


def contents(folder: Path) -> dict[Path, bytes]:
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file() and path.name != "log"}


class Reports(ReportCase):
    def test_a_report_spares_a_file_of_another_kind(self) -> None:
        for name, data in USERS_FILES.items():
            (self.folder / name).write_bytes(data)
        (self.folder / "link").symlink_to("notes")
        for index, flag in enumerate(FLAGS):
            self.play("a.x=pass", f"{flag}{index}")
        before = contents(self.folder)
        for index, flag in enumerate(FLAGS):
            for name in {path.name for path in before} - {str(index)}:
                with self.subTest(flag + name):
                    self.expect(self.play("a.x=pass", flag + name), status=2, says=f"cannot write {name}")
        self.expect(self.play("a.x=pass", XML_OUTPUT_FILE="notes"), status=2)
        self.expect(self.play("a.x=pass", "--gtest_list_tests", "--gtest_output=json:notes"), status=2)
        self.expect(self.play("a.x=pass", TEST_PREMATURE_EXIT_FILE="notes", TEST_SHARD_STATUS_FILE="k.cuh"), status=0)
        self.assertEqual(contents(self.folder), before)

    def test_a_report_replaces_an_empty_file_and_its_own_kind(self) -> None:
        for flag in [*FLAGS, "--gtest_output=xml:"]:
            self.write("r", "")
            for name in "first", "second":
                self.expect(self.play(f"a.{name}=pass", flag + "r"), status=0)
                self.assertIn(name, (self.folder / "r").read_text())

    def test_reports_are_spared_when_merge_is_left_out_or_comes_late(self) -> None:
        for shard in 1, 2:
            self.play("a.x=pass a.y=pass", f"--shard={shard}/2", f"--json={shard}.json")
        before = contents(self.folder)
        for words in "--json 1.json 2.json", "--json 1.json merge 2.json":
            self.expect(self.command(*words.split()), status=2, says="2.json is no test file")
            self.assertEqual(contents(self.folder), before)

    def test_a_file_that_appears_during_the_run_is_spared(self) -> None:
        self.expect(self.play("a.x=mark", "--json=marks"), status=2, passed=1, says="a file of another kind")
        self.assertTrue(self.lines("marks")[0].isdigit())

    def test_a_link_and_a_baselines_permissions_stay(self) -> None:
        for flag in "--json=", "--write-baseline=":
            link, target = self.folder / "link", self.folder / "target"
            link.symlink_to(target)
            self.expect(self.play("a.x=pass", flag + "link"), status=0)
            target.chmod(0o660)
            self.expect(self.play("a.y=pass", flag + "link"), status=0)
            self.assertTrue(link.is_symlink())
            self.assertIn("a.y", target.read_text())
            if "baseline" in flag:
                self.assertEqual(target.stat().st_mode & 0o777, 0o660)
            link.unlink()
            target.unlink()

    def test_merge_spares_an_input_that_took_the_reports_place(self) -> None:
        for k in "12":
            self.play("a.x=pass a.y=pass", f"--shard={k}/2", f"--json={k}.json")
            self.play("a.x=pass a.y=pass", f"--json=whole{k}.json")
        before = contents(self.folder)
        for words in ["--junit 1.json 2.json", "--html 1.json 2.json", "--write-baseline 1.json 2.json",
                      "--json 1.json 2.json", "--json 1.json", "--json=1.json 2.json", "--jnuit=x --json 1.json 2.json",
                      "--json whole1.json whole2.json", "--json whole1.json", "--json=whole1.json ./whole1.json"]:
            with self.subTest(words):
                self.expect(self.command("merge", *words.split()), status=2)
                self.assertEqual(contents(self.folder), before)
        for _ in range(2):
            self.expect(self.command("merge", "--json", "all.json", "1.json", "2.json"), status=0, passed=2)


class Data(ReportCase):
    def save(self, *flags: str, to: str = "") -> Run:
        return run(program("tests/programs/saving.c"), *flags, env=POCL | {"SAVE_TO": to}, cwd=self.folder)

    def test_an_npy_file_replaces_only_another(self) -> None:
        os.mkfifo(self.folder / "pipe")
        for name in self.write("k.cl", "kernel"), "pipe":
            self.expect(self.save("--filter=*.npy", to=name), status=1, says=f"{name} cannot be written")
        self.assertEqual((self.lines("k.cl"), (self.folder / "pipe").is_fifo()), (["kernel"], True))
        (self.folder / "link").symlink_to("v.npy")
        for name in "v.npy", "v.npy", "link":
            self.expect(self.save("--filter=*.npy", to=name), status=0)
        self.assertTrue((self.folder / "link").is_symlink())

    def test_saved_failures_replace_only_npy_files(self) -> None:
        for _ in range(2):
            self.expect(self.save("--filter=*.failure", "--save-failures=out"), status=1, says="saved as")
        got = min(contents(self.folder))
        got.write_text("mine")
        self.expect(self.save("--filter=*.failure", "--save-failures=out"), status=1, says="cannot be written")
        self.assertEqual(got.read_text(), "mine")

    def test_trimming_the_cache_removes_only_its_entries(self) -> None:
        folder = self.folder / "cache" / f"user-{os.geteuid()}"
        folder.mkdir(parents=True, mode=0o700)
        entry, *others = [folder / name for name in ("0" * 32, "0" * 32 + ".txt", "film.part", "notes")]
        for path in entry, *others:
            path.write_bytes(bytes(9 << 20))
        self.save("--filter=*.failure", "--cache-dir=cache", "--cache-size=8")
        self.assertEqual([path.exists() for path in (entry, *others)], [False, True, True, True])
