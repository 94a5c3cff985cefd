"""The Upload tab: files, questions, a report, and only then storing."""
