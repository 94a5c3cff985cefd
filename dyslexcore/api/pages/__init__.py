"""What each page of the dashboard shows, as tables and sentences. A notebook can ask for the same.

These modules are the pages' only way to the library, beside the public functions and `plots/`.
Each also offers the names that it imports.
"""
