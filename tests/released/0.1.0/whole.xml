<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="AllTests" tests="18" failures="6" errors="1" skipped="7" time="0.000187">
  <testsuite name="a" tests="9" failures="6" errors="0" skipped="0" time="0.000038">
    <testcase name="good on fake:0" classname="a" time="0.000006"/>
    <testcase name="good on fake:1" classname="a" time="0.000007"/>
    <testcase name="bad on fake:0" classname="a" time="0.000003">
      <failure message="tests/programs/scripted.c:241: as planned" type="failed">FAIL a.bad on fake:0 (Card® a0)
  tests/programs/scripted.c:241: as planned
  replay: ./scripted --filter=a.bad --device=fake:0 --seed=1</failure>
    </testcase>
    <testcase name="bad on fake:1" classname="a" time="0.000002">
      <failure message="tests/programs/scripted.c:241: as planned" type="failed">FAIL a.bad on fake:1 (Card® b0)
  tests/programs/scripted.c:241: as planned
  replay: ./scripted --filter=a.bad --device=fake:1 --seed=1</failure>
    </testcase>
    <testcase name="split on fake:0" classname="a" time="0.000000"/>
    <testcase name="split on fake:1" classname="a" time="0.000002">
      <failure message="tests/programs/scripted.c:241: as planned" type="failed">FAIL a.split on fake:1 (Card® b0)
  tests/programs/scripted.c:241: as planned
  replay: ./scripted --filter=a.split --device=fake:1 --seed=1</failure>
    </testcase>
    <testcase name="odd,name on fake:0" classname="a" time="0.000002">
      <failure message="tests/programs/scripted.c:241: as planned" type="failed">FAIL a.odd,name on fake:0 (Card® a0)
  tests/programs/scripted.c:241: as planned
  replay: ./scripted --filter=a.odd,name --device=fake:0 --seed=1</failure>
    </testcase>
    <testcase name="odd,name on fake:1" classname="a" time="0.000001">
      <failure message="tests/programs/scripted.c:241: as planned" type="failed">FAIL a.odd,name on fake:1 (Card® b0)
  tests/programs/scripted.c:241: as planned
  replay: ./scripted --filter=a.odd,name --device=fake:1 --seed=1</failure>
    </testcase>
    <testcase name="\x41 on host" classname="a" time="0.000011">
      <failure message="tests/programs/scripted.c:241: as planned" type="failed">FAIL a.\x41 on host
  tests/programs/scripted.c:241: as planned
  replay: ./scripted --filter='a.\x41' --seed=1</failure>
    </testcase>
  </testsuite>
  <testsuite name="b" tests="3" failures="0" errors="1" skipped="2" time="0.000145">
    <testcase name="crash on host" classname="b" time="0.000142">
      <error message="its process crashed with SIGSEGV (a bad address) before the test's end" type="crashed">FAIL b.crash on host
  its process crashed with SIGSEGV (a bad address) before the test's end
  output:
    no newline yet
  replay: ./scripted --filter=b.crash --seed=1</error>
    </testcase>
    <testcase name="skip on fake:0" classname="b" time="0.000001">
      <skipped message="not today" type="skipped">SKIP b.skip on fake:0 (Card® a0)
  not today</skipped>
    </testcase>
    <testcase name="skip on fake:1" classname="b" time="0.000001">
      <skipped message="not today" type="skipped">SKIP b.skip on fake:1 (Card® b0)
  not today</skipped>
    </testcase>
  </testsuite>
  <testsuite name="c" tests="6" failures="0" errors="0" skipped="5" time="0.000003">
    <testcase name="slow12 on fake:0" classname="c" time="0.000000">
      <skipped message="skips.txt:2: it is not to be run" type="skipped">SKIP c.slow12 on fake:0 (Card® a0)
  skips.txt:2: it is not to be run</skipped>
    </testcase>
    <testcase name="slow12 on fake:1" classname="c" time="0.000000">
      <skipped message="skips.txt:2: it is not to be run" type="skipped">SKIP c.slow12 on fake:1 (Card® b0)
  skips.txt:2: it is not to be run</skipped>
    </testcase>
    <testcase name="only on fake:0" classname="c" time="0.000000">
      <skipped message="skips.txt:5: it is not to be run" type="skipped">SKIP c.only on fake:0 (Card® a0)
  skips.txt:5: it is not to be run</skipped>
    </testcase>
    <testcase name="only on fake:1" classname="c" time="0.000000"/>
    <testcase name="shaky on fake:0" classname="c" time="0.000001">
      <skipped message="flakes.txt:2: it failed, and is a known flake" type="known failure">KNOWN c.shaky on fake:0 (Card® a0)
  flakes.txt:2: it failed, and is a known flake</skipped>
    </testcase>
    <testcase name="shaky on fake:1" classname="c" time="0.000001">
      <skipped message="flakes.txt:2: it failed, and is a known flake" type="known failure">KNOWN c.shaky on fake:1 (Card® b0)
  flakes.txt:2: it failed, and is a known flake</skipped>
    </testcase>
  </testsuite>
</testsuites>
