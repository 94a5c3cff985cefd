"""Word norms and departures from them, which the linear model and the networks share."""
