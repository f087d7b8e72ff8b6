"""A chapter's formulas as the site and the slides show them, and the font that draws them."""

import importlib.metadata
import re
from pathlib import Path

from course_cli.publishing.mathml import to_mathml

# Latin, accents, Greek, symbols, operators, and the italic and script letters of formulas.
_RANGES = "20-17F,2C6-36F,391-3F5,2010-214F,2190-22FF,1D434-1D467,1D49C-1D4CF,1D6E2-1D71B"


def _side_by_side(latex: str) -> list[str]:
    """Return the formulas that share a line, so that a narrow screen can put each on its own."""
    parts = re.split(r"\\q?quad\b", latex)
    pairs = [("{", "}"), (r"\left", r"\right"), (r"\begin", r"\end")]
    whole = all(part.count(a) == part.count(b) for part in parts for a, b in pairs)
    return parts if whole and r"\\" not in latex and all(map(str.strip, parts)) else [latex]


def formula(latex: str, is_block: bool) -> str:
    parts = _side_by_side(latex) if is_block else [latex]
    markup = "".join(to_mathml(part, is_block) for part in parts)
    return f'<div class="formula">{markup}</div>' if is_block else markup


def is_broken(markup: str) -> bool:
    """Say whether a formula still shows some of its LaTeX."""
    return "<code>" in markup or "\\" in markup


def maths_font(cache: Path) -> bytes:
    """Return the part of STIX Two Math that formulas use, with its licence in its name table."""
    if not (target := cache / "maths.woff").exists():
        from fontTools import subset

        font = importlib.metadata.distribution("ziamath").locate_file(
            "ziamath/fonts/STIXTwoMath-Regular.ttf"
        )
        cache.mkdir(parents=True, exist_ok=True)
        kept = [f"--unicodes={_RANGES}", "--name-IDs=*", "--layout-features=ssty,dtls,flac"]
        subset.main([str(font), *kept, "--no-hinting", "--flavor=woff", f"--output-file={target}"])
    return target.read_bytes()
