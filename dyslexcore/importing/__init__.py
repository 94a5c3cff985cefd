"""Files in, a dataset out. `importer.py` runs the four steps:

1. `reading.py` opens files, folders and zips as tables, with `tables/` and `eyelink/`.
2. `recognition/` decides which column holds which field, with `formats/`, and parses the cells.
3. `alignment/` matches trials with texts and fixations with words, with `gaze/`.
4. `assembly.py` makes the dataset.

The steps follow the user's `choices.py`, ask `questions.py` where a guess could be wrong, and
account for every column, row and millisecond in `ledger.py`. Until the third step ends, rows are
indexed by file and row number, so that a message can point at one.
"""
