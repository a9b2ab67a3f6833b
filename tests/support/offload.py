"""Work that gpucheck gives to the device must end exactly as it does on the host."""

from support.building import program
from support.running import Run, run
from support.runtimes import Variables

SOURCE = "tests/programs/offload.c"


def verdicts(done: Run) -> list[str]:
    return [line for line in done.output.splitlines() if not line.startswith("  replay:")]


def assert_offload_changes_nothing(env: Variables, *flags: str) -> None:
    on_device, on_host = (run(program(SOURCE), f"--offload={when}", "--seed=1", "--jobs=1", *flags, env=env)
                          for when in ("always", "never"))
    differences = [pair for pair in zip(verdicts(on_device), verdicts(on_host)) if pair[0] != pair[1]]
    assert not differences, differences[:3]
    failed = {name.split("/")[0] for name in on_device.reports("FAIL") if not name.startswith("pairs.")}
    assert failed == {"unwritten.on_both_sides", "plants.hide_no_mismatch", "threads.miss_nothing"}, on_device.output
    assert "at 4194303: got nan" in on_device.output and "digest" in on_device.output, on_device.output

    traced = run(program(SOURCE), "--offload=always", "--filter=plants.are_put_back:random.fills/2", "--trace",
                 "--verbose", *flags, env=env)
    assert "launch gpucheck's screen" in traced.output and "launch gpucheck's draw" in traced.output, traced.output
