"""Builds variations of the samples for safety.py, each derived from its sample's text."""

import re
import subprocess
from pathlib import Path

ROOT = Path(__file__).parent.parent
BUILT = ROOT / "build" / "bench"


def edit(text: str, pattern: str, replacement: str) -> str:
    edited, count = re.subn(pattern, replacement, text, flags=re.DOTALL)
    if count != 1:
        raise ValueError(f"`{pattern}` matches the sample {count} times, not once")
    return edited


def unchecked(sample: str) -> str:
    entries = r"#\[entry\((.*?)\nfn "
    twin = re.sub(entries, r"#[entry(unchecked_accesses, \1\nunsafe fn ", sample, flags=re.DOTALL)
    if twin == sample:
        raise ValueError("the sample has no entry with options")
    # A host function calls them.
    return (
        re.sub(r"\n    (\w+::<.*\));", r"\n    unsafe { \1 };", twin) if "#[host" in twin else twin
    )


def one_loop(attention: str) -> str:
    """Masks every tile, as attention is most simply written."""
    masked = edit(attention, r"    for j in 0\.\.diagonal \{.*?\}\n", "")
    return edit(masked, r"for j in diagonal\.\.", "for j in 0..")


def unsplit(attention: str) -> str:
    """Clears a bit that is never set, which hides the mask's boundary from the compiler."""
    return edit(one_loop(attention), r"= j \* BN \+", "= (j * BN & i32::MAX) +")


def build(stem: str, text: str) -> None:
    source = BUILT / f"{stem}.tile"
    source.write_text(text)
    options = ["--arch", "sm_90", "--emit", "shared", "-o", str(BUILT)]
    subprocess.run([str(ROOT / "build" / "bin" / "tilec"), str(source), *options], check=True)


if __name__ == "__main__":
    BUILT.mkdir(exist_ok=True)
    samples = {path.stem: path.read_text() for path in (ROOT / "samples").glob("*.tile")}
    for name, sample in samples.items():
        build(f"safe_{name}", sample)
        build(f"unchecked_{name}", unchecked(sample))
    build("one_loop_attention", one_loop(samples["attention"]))
    build("unsplit_attention", unsplit(samples["attention"]))
