"""Whether a study can be trusted: doubtful recordings, confounds, and one child under two ids."""
