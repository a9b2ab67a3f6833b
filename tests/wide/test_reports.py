"""The HTML report in headless Chromium, and every report under sanitizers and with a decimal comma."""

import html
import json
import os
import re
import subprocess
from typing import Any

from support.building import ROOT, compile_c, program
from support.declarative import CLI
from support.reports import MIXED, ODD_NAME, ODD_TEXT, SHOWN_NAME, SHOWN_TEXT, ReportCase
from support.running import run
from support.scripted import scripted_program

BROWSER = ["chromium", "--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync",
           "--disable-background-networking", "--disable-component-update",
           *(["--no-sandbox"] if os.geteuid() == 0 else [])]
HELPERS = """const all = selector => [...document.querySelectorAll(selector)];
    const texts = selector => all(selector).map(e => e.textContent);
    const enter = (field, value) => {
        field.value = value;
        field.dispatchEvent(new Event(field.tagName == 'INPUT' ? 'input' : 'change'));
    };
    const names = () => texts('#matrix td:first-child'), seen = {};"""


class Page(ReportCase):
    def browse(self, steps: str, width: int = 1280) -> Any:
        """Takes the steps once r.html has loaded, and returns what they put in `seen`."""
        self.write("driven.html", (self.folder / "r.html").read_text() +
                   f"<script>{HELPERS} {steps}; document.body.dataset.seen = JSON.stringify(seen)</script>")
        done = subprocess.run([*BROWSER, f"--user-data-dir={self.folder}/profile", "--dump-dom",
                               f"--window-size={width},800",
                               (self.folder / "driven.html").as_uri()],
                              capture_output=True, text=True, timeout=120)
        found = re.search(r'data-seen="([^"]*)"', done.stdout)
        assert found, done.stderr
        return json.loads(html.unescape(found[1]))

    def test_the_matrix_its_filters_and_odd_text(self) -> None:
        self.play(f"a.slow@nap a.good@pass a.one@?a1,fail b.skip@skip {ODD_NAME}=say", "--html=r.html", TEXT=ODD_TEXT,
                  SCRIPTED_DRIVERS="a2", SCRIPTED_MODEL="<img src=x>")
        seen = self.browse("""
            seen.names = names(); seen.cells = texts('#matrix button'); seen.slowest = texts('#slowest td')[0];
            all('#matrix button')[2].click(); seen.details = texts('#details pre'); seen.images = all('img').length;
            enter(all('input')[0], 'A.'); seen.named = names();
            all('label.passed input')[0].click(); seen.failing = names();
            enter(all('select')[0], 'fake:0'); seen.there = names(); seen.title = document.title""")
        self.assertEqual(seen["names"], ["a.one", SHOWN_NAME, "a.slow", "a.good", "b.skip"])
        self.assertEqual(seen["cells"], ["passed", "failed", "failed", *["passed"] * 4, *["skipped"] * 2])
        self.assertIn(SHOWN_TEXT, seen["details"][0])
        self.assertEqual([seen[key] for key in ("slowest", "images", "named", "failing", "there")],
                         ["a.slow", 0, ["a.one", "a.slow", "a.good"], ["a.one"], []])
        self.assertRegex(seen["title"], "scripted failed$")

    def test_totals_wildcards_and_where_the_details_open(self) -> None:
        name = "a.with_a_long_name/and_many/labels_on/each_of/its_many/cases"
        self.play(f"{name}@?a1,fail b.skip@skip", "--html=r.html", MANY="60", SCRIPTED_DRIVERS="a3",
                  SCRIPTED_MODEL="A long name for a card")
        for width in 1024, 1280:
            seen = self.browse("""
                seen.totals = all('#totals th').map(cell => [...cell.children].map(e => e.textContent).join());
                const button = all('#matrix button').pop(), box = selector => all(selector)[0].getBoundingClientRect();
                button.scrollIntoView(); button.click();
                const title = box('#details h2');
                seen.shown = [title.left >= box('#matrix').right, title.top >= 0, title.bottom <= innerHeight];
                seen.found = ['A.*many*cases', 'cases*many', 'many0.*59', '.*('].map(
                    part => (enter(all('input')[0], part), names()))""", width)
            self.assertEqual(seen, {"totals": ["", "61 passed,1 skipped", "60 passed,1 skipped,1 failed", "61 passed,1 skipped"],
                                    "shown": [True] * 3, "found": [[name], [], ["many0.t59"], []]})

    def test_the_picture_shows_the_tile_and_the_edge(self) -> None:
        run(program("tests/programs/verdicts.c"), "--filter=matrix.*", "--html=r.html", cwd=self.folder)
        seen = self.browse("""
            const pen = all('canvas')[0].getContext('2d');
            seen.red = [[0, 0], [35, 20], [62, 50]].map(([x, y]) => pen.getImageData(x, y, 1, 1).data[0]);
            seen.counts = texts('figure td:last-child').map(Number); seen.captions = texts('figcaption')""")
        self.assertEqual((seen["red"], sum(seen["counts"])), ([0xe6, 0xb3, 0x5b], 32 * 64))
        self.assertIn("c: 250 by 250, in cells of 4 by 4", seen["captions"][0])

    def test_50000_results_make_few_rows(self) -> None:
        self.expect(self.play("z.last@fail", "--html=r.html", MANY="24999", SCRIPTED_DRIVERS="a2"), status=1,
                    passed=49998, failed=2)
        seen = self.browse("""
            seen.first = names()[0]; seen.elements = all('*').length;
            all('#more')[0].click(); seen.more = names().length;
            enter(all('input')[0], '.t24998'); seen.found = names()""")
        self.assertLess(seen.pop("elements"), 1000)
        self.assertEqual(seen, {"first": "z.last", "more": 200, "found": ["many249.t24998"]})


class Surroundings(ReportCase):
    FILES = ["--junit=r.xml", "--json=r.json", "--html=r.html", "--gtest_output=json:g.json", "--write-baseline=b.csv"]

    def test_numbers_keep_their_point(self) -> None:
        subprocess.run(["localedef", "-i", "de_DE", "-f", "UTF-8", self.folder / "de_DE.UTF-8"], check=True)
        self.expect(self.play("a.x@nap", *self.FILES, IN_MAIN="locale", LOCPATH=str(self.folder), LC_ALL="de_DE.UTF-8"),
                    status=0)
        self.assertGreater(self.json("r.json")["results"][0]["seconds"], 0.25)
        self.assertRegex(self.json("g.json")["time"], r"^\d+\.\d+s$")
        self.assertRegex((self.folder / "r.xml").read_text(), r'<testcase .* time="\d+\.\d+"')

    def test_sanitizers_find_nothing(self) -> None:
        sanitize = ["-g", "-fsanitize=address,undefined", "-fno-sanitize-recover=all"]
        self.program = scripted_program(*sanitize)
        plan = f"{MIXED.replace('segv', '_exit')} {ODD_NAME}@?b0,say c.wrong@wrong c.flaky=new?,mark,fail"
        more = {"SCRIPTED_DRIVERS": "a1 b1", "TEXT": ODD_TEXT}
        results = [self.play(plan, *self.FILES, "--retries=1", "--spread", **more),
                   self.play(plan, "--baseline=b.csv", "--tap", "--skips", self.write("s", "[device=*a0]\ngood"),
                             **more),
                   self.play(plan, "--gtest_list_tests", "--gtest_output=json:g.json"),
                   self.play(plan, "--baseline", self.write("bad.csv", '[=]\n"'))]
        sanitized = compile_c("gpucheck", CLI, sanitize)
        stored = ROOT / "tests" / "reports" / "version-1.json"
        cut = self.write("cut", stored.read_text()[:999])
        for words in ["merge", "r.json", "--html=m.html"], ["diff", str(stored), "r.json"], ["merge", cut]:
            results.append(run(sanitized, *words, cwd=self.folder))
        self.assertEqual([result.code for result in results], [1, 0, 0, 2, 1, 1, 2])
        self.assertNotRegex("".join(result.output for result in results), "Sanitizer|runtime error|ERROR")
