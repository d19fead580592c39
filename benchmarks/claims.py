"""Measures `check` on RAGTruth's question answering, against the spans that its annotators marked as unsupported.

    python benchmarks/claims.py QA.jsonl [--half tuned|held-out] [--show VERDICT]

The rules were tuned on the half whose questions have an even checksum.
"""

import argparse
import json
import re
import zlib
from collections import Counter
from pathlib import Path

from core_runtime.judging.checker import check_text, given_texts

_HALVES = ("tuned", "held-out")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("path", type=Path)
    parser.add_argument("--half", choices=_HALVES)
    parser.add_argument("--show", help="print each claim with this verdict")
    given, counts = parser.parse_args(), Counter[tuple[str, bool]]()
    for row in map(json.loads, given.path.read_text("utf-8").splitlines()):
        if given.half in (None, _HALVES[zlib.crc32(row["question"].encode()) % 2]):
            for claim in check_text(row["response"], given_texts(re.split(r"passage \d+:", row["passages"]))).claims:
                is_marked = any(one["start"] < claim.span[1] and claim.span[0] < one["end"] for one in row["labels"])
                counts[claim.verdict, is_marked] += 1
                if claim.verdict == given.show:
                    print("marked" if is_marked else "clean ", repr(claim.text), claim.reason, sep=" | ")
                    print(*(f"    {one.text}" for one in claim.evidence), sep="\n")
    clean = sum(count for (_, is_marked), count in counts.items() if not is_marked)
    right, wrong = counts["supported", False], counts["supported", True]
    print(f"Supported claims outside the marked spans: {right}/{right + wrong} = {right / (right + wrong):.1%}")
    print(f"Clean claims called supported: {right}/{clean} = {right / clean:.1%}")
    right, wrong = counts["contradicted", True], counts["contradicted", False]
    print(f"Contradicted claims in a marked span: {right}/{right + wrong}")


if __name__ == "__main__":
    main()
