"""Any file as a table: recordings, but also folds, features and lists of subjects.

Most callers need `table.read_table`, and `cells` to take a column as ids, numbers or text. To read
many files, open each of `files.table_files` as a `table.TableFile`.
"""
