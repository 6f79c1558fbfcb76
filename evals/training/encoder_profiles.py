"""Fits the shipped XLM-R profiles, and prints each language's ROC AUC on its bundled set.

python -m evals.training.encoder_profiles DATA_DIRECTORY
"""

import argparse
from pathlib import Path

from lscd_gen import Annotator, calibrate
from lscd_gen.calibration.profile_store import get_shipped_profile_path
from lscd_gen.config import MULTILINGUAL_ENCODER

GOLD_DIRECTORY_NAMES = {"de": "dwug_de", "no": "nordiachange"}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data_directory", type=Path)
    options = parser.parse_args()

    annotator = Annotator(MULTILINGUAL_ENCODER)
    for language in ("en", "de", "es", "fi", "fr", "it", "no", "ru", "sv"):
        profile_path = get_shipped_profile_path(MULTILINGUAL_ENCODER, language)
        print(f"{language}: {calibrate(language=language, model=annotator, out=profile_path).check}")
        if language in GOLD_DIRECTORY_NAMES:
            gold_directory = options.data_directory / GOLD_DIRECTORY_NAMES[language]
            calibrate(gold_directory, language=language, model=annotator, out=profile_path)
