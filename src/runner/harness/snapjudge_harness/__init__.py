"""Calls a student's Python functions, and runs a teacher's unittest and pytest files against them.

`calls` runs one call beside the student's code. A test file needs two sandboxes: `tester` runs in
the one with the tests, `student` runs in the one with the student's code, and `peer` joins them.
Each of those three entry points is imported once by a fork server, and its `main` runs in each copy.
"""

import json
import os

HARNESS_FOLDER = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
PROGRAM_FOLDER = os.path.dirname(HARNESS_FOLDER)

# The judge writes this file beside the package.
with open(os.path.join(HARNESS_FOLDER, "settings.json"), encoding="utf-8") as settings_file:
    SETTINGS = json.load(settings_file)
