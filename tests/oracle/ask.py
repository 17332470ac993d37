"""Ask R for its answers. To renew the committed ones: PYTHONPATH=tests python -m oracle.ask"""

import json
import os
import subprocess
from pathlib import Path

from oracle.cases import data_of, fixed_cases

ANSWERS = Path(__file__).with_name("answers.jsonl")


def ask_r(cases):
    lines = (
        json.dumps(case | {"data": data_of(case).to_dict(as_series=False)}, default=str)
        for case in cases
    )
    return subprocess.run(
        ["Rscript", Path(__file__).with_name("answers.R")],
        input="\n".join(lines) + "\n",
        env=os.environ | {"LANG": "C.UTF-8"},
        stdout=subprocess.PIPE,
        encoding="utf-8",
        check=True,
    ).stdout


if __name__ == "__main__":
    ANSWERS.write_text(ask_r(fixed_cases()), encoding="utf-8")
