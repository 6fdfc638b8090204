"""Projects players from their past seasons, and the change that rosters make to the prior."""
