"""One offline HTML file about some runs."""
