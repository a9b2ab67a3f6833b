"""Tests that import NumPy. tests/wide/test_authors.py runs them with the Python that has it."""

import importlib
import io
import itertools
import subprocess
import tempfile
import unittest
from pathlib import Path
from typing import Any

from support.annotations import assert_as_annotated
from support.building import ROOT, program
from support.declarative import gpucheck
from support.running import Counts, Run, run

numpy: Any = importlib.import_module("numpy")
SOURCE = "tests/programs/npy.c"


def saved(array: Any, version: tuple[int, int] = (1, 0)) -> bytes:
    file = io.BytesIO()
    numpy.lib.format.write_array(file, array, version)
    return file.getvalue()


class NumPy(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory(suffix="a b é")))

    def copy(self, files: dict[str, bytes]) -> Run:
        (self.folder / "in").mkdir()
        (self.folder / "names").write_text("\n".join(files))
        for name, contents in files.items():
            (self.folder / "in" / f"{name}.npy").write_bytes(contents)
        return run(program(SOURCE), "--filter=copy.*", cwd=self.folder)

    def test_every_type_order_and_version_comes_back(self) -> None:
        random = numpy.random.default_rng(1)
        kinds = "b1 i1 u1 i2 u2 i4 u4 i8 u8 f2 f4 f8 c8 c16 V3".split()
        arrays, files = {}, {}
        for number, (kind, end, order, version, shape) in enumerate(itertools.product(
                kinds, "<>", "CF", (1, 2, 3), [(), (7,), (3, 5), (2, 1, 3, 4)])):
            dtype = numpy.dtype(end + kind)
            noise = random.integers(0, 2 if kind == "b1" else 256, (*shape, dtype.itemsize), numpy.uint8)
            name = f"{kind}_{number}"
            arrays[name] = noise.view(dtype).reshape(shape).copy(order)
            files[name] = saved(arrays[name], (version, 0))
        self.assertEqual(self.copy(files).counts(), Counts(passed=len(files)))
        for name, array in arrays.items():
            ours = numpy.load(self.folder / "out" / f"{name}.npy")
            little = array.byteswap() if array.dtype.byteorder == ">" else array
            parts = 2 if array.dtype.kind == "c" else 1
            self.assertEqual(ours.tobytes(), little.tobytes("C"), name)
            self.assertEqual(ours.dtype.kind, {"b": "u", "c": "f"}.get(array.dtype.kind, array.dtype.kind), name)
            self.assertEqual(ours.shape[-1], parts * (array.shape[-1] if array.ndim else 1), name)

    def test_bad_files_are_named_with_their_fault(self) -> None:
        sound, archive = saved(numpy.arange(6.0)), io.BytesIO()
        numpy.savez(archive, numpy.arange(6.0))
        faults = {
            "short": (sound[:-1], "truncated: its shape needs 48 bytes of data, and it has 47"),
            "long": (sound + sound, "too long"),
            "huge": (sound.replace(b"(6,), }" + 36 * b" ", b"(" + 2 * (18 * b"9" + b",") + b"), }"), "truncated"),
            "objects": (saved(numpy.array([{}, 1])), "pickled Python objects"),
            "records": (saved(numpy.zeros(2, "f4,i4")), "records with named fields"),
            "text": (saved(numpy.array(["ab"])), "its type is not"),
            "extended": (saved(numpy.zeros(2, numpy.longdouble)), "its type is not"),
            "archive": (archive.getvalue(), "such as .npz"),
            "future": (sound[:6] + b"\4" + sound[7:], "format version"),
            "other": (b"1, 2, 3\n", "not a .npy file"),
            "keys": (sound.replace(b"shape", b"shope"), "its header is not"),
        } | {f"cut_{size}": (sound[:size], "truncated within its header") for size in (0, 3, 7, 9, 127)}
        failed = self.copy({name: contents for name, (contents, _) in faults.items()}).reports("FAIL")
        for name, (_, words) in faults.items():
            self.assertRegex(failed[f"copy.{name}"], f"/{name}.npy cannot be read: .*{words}")

    def test_filling_checking_and_saving_failures(self) -> None:
        thirds = numpy.arange(6).reshape(2, 3) / 3
        numpy.save(self.folder / "thirds.npy", thirds)
        numpy.save(self.folder / "raw.npy", numpy.array([0x3f80, 0x4000], "<u2").view("V2"))
        assert_as_annotated(run(program(SOURCE), "--save-failures=failed", cwd=self.folder), SOURCE)
        got, want = map(numpy.load, sorted((self.folder / "failed").iterdir()))
        self.assertTrue(numpy.array_equal(want, thirds))
        self.assertEqual((got.dtype, got[1].tolist()), (numpy.float32, [1, -1, 213 / 128]))

    def test_in_a_declarative_test(self) -> None:
        x = numpy.asfortranarray(numpy.arange(12, dtype=">i2").reshape(4, 3))
        numpy.save(self.folder / "the x.npy", x)
        numpy.save(self.folder / "y.npy", x / 3)
        cases = {"sound": 'float3[4] npy y.npy tolerance 3 ulp', "strict": "float3[4] npy y.npy tolerance 1e-12",
                 "short": "float3[5] npy y.npy", "missing": "float3[4] npy z.npy"}
        (self.folder / "t.cl").write_text("/*!\n[config]\nkernel_name: third\nglobal_size: 4 0 0\n" + "".join(
            f'[test]\nname: {name}\narg_in: 0 buffer float3[4] npy "the x.npy"\narg_out: 1 buffer {out}\n'
            for name, out in cases.items()
        ) + "!*/\nkernel void third(global float3 *x, global float3 *y) {"
            " y[get_global_id(0)] = x[get_global_id(0)] / 3; }\n")
        done = run(gpucheck(), self.folder / "t.cl")
        self.assertEqual(done.counts(), Counts(passed=1, failed=3), done.output)
        for name, words in (("strict", "8 of 12 elements differ"), ("short", "should hold 15 numbers, not 12"),
                            ("missing", "z.npy cannot be read")):
            self.assertIn(words, done.reports("FAIL")[f"t.{name}"])

    def test_the_reader_survives_fuzzing(self) -> None:
        subprocess.run(["make", "-s", "build/fuzz/npy"], cwd=ROOT, check=True)
        for number, array in enumerate([numpy.zeros((2, 3, 2), ">c8", "F"), numpy.zeros((), "V2"), numpy.arange(3)]):
            (self.folder / str(number)).write_bytes(saved(array, (number + 1, 0)))
        done = run(ROOT / "build/fuzz/npy", "-seed=1", "-runs=300000", "-max_len=512", self.folder, cwd=self.folder)
        self.assertEqual(done.code, 0, done.output[-3000:])
