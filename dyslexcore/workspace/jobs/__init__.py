"""The queue of jobs, each in a process that outlives the page."""
