"""OPIC (Abiteboul, Preda and Cobena, 2003): a fetched page pays its cash along its links; its score is what it got."""

from threshr.scoring.filters import Payout, ScoreUpdate, ScoringFilter, Sql, number


class NutchOpic(ScoringFilter):
    """Nutch 2's arithmetic. A dead end destroys its cash, and a score never forgets."""

    def sort_value(self, init_score: Sql) -> Sql:
        return f"score * ({init_score})"

    def distribute(self, payout: Payout) -> Payout:
        return Payout(f"({payout.to_link}) * {self._link_factor()} / link_count", payout.to_crawl)

    def index_score(self, init_score: Sql) -> Sql:
        return f"pow(score, {number(self.settings.scoring.power)}) * ({init_score})"

    def _link_factor(self) -> Sql:
        own = self.settings.scoring
        return f"if(is_internal, {number(own.internal_factor)}, {number(own.external_factor)})"


class Opic(NutchOpic):
    """Conserves cash: what a dead end holds, and a share of every payment, goes back over the crawl.

    Scores fade as cash changes hands, so they stay bounded and tend to PageRank's order.
    """

    forwards_redirects = True

    def distribute(self, payout: Payout) -> Payout:
        damping = number(self.settings.scoring.damping)
        to_link = f"({payout.to_link}) * {self._link_factor()} * {damping} / other_link_count"
        return Payout(f"if(is_self, 0, {to_link})", f"({payout.to_crawl}) + if(other_link_count, 1 - {damping}, 1)")

    def update_score(self, update: ScoreUpdate) -> ScoreUpdate:
        fading = f"pow(0.5, turnover / {number(self.settings.scoring.half_life)})"
        return ScoreUpdate(f"({update.kept}) * {fading}", update.gained)
