"""An Elo model for Pennant. docs/custom-models.md explains how to score and publish it."""

import math

import pennant

AVERAGE = 1500.0
HOME_ADVANTAGE = 24  # Elo points: the home team wins 53.4% of games between equal teams
K_FACTOR = 4  # A game with a typical margin moves a rating by about half of this.
CARRYOVER = 2 / 3  # the fraction of a team's distance from average that survives an offseason
RATING_SD = 25  # the uncertainty about a team's true rating, in Elo points


def estimate_elo(games, teams, date=None):
    """Return the Elo ratings of `teams` on `date`, after `games`, the finished games in order."""
    elo = dict.fromkeys(teams, AVERAGE)
    season = None
    for game in games:
        if game.season != season:
            season, elo = game.season, regress_to_average(elo)
        home, away = elo.get(game.home, AVERAGE), elo.get(game.away, AVERAGE)
        home_win = 1 / (1 + 10 ** ((away - home - HOME_ADVANTAGE) / 400))
        margin = game.home_score - game.away_score
        margin_weight = math.sqrt(abs(margin) / 3)  # 1 for three runs, and 0 for a tie
        shift = K_FACTOR * margin_weight * ((margin > 0) - home_win)
        elo[game.home], elo[game.away] = home + shift, away - shift
    if date and date.year != season:  # The new season has no result yet.
        elo = regress_to_average(elo)
    return pennant.TeamRatings.from_elo(elo, home_advantage=HOME_ADVANTAGE, sd=RATING_SD)


def regress_to_average(elo):
    """Return the ratings `elo` after an offseason."""
    return {team: AVERAGE + CARRYOVER * (rating - AVERAGE) for team, rating in elo.items()}
