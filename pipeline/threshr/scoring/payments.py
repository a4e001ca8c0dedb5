"""Move one round's cash. Reads the update stage's tables, and leaves the view `scored_crawldb`."""

from threshr.scoring.filters import ScoringChain
from threshr.shipped import sql_text
from threshr.store.tables import Tables

# How many links deep a payment that turned out wrong is followed. What is left by then is shared by all.
MOST_REFUND_STEPS = 4


def settle_payments(tables: Tables, scoring: ScoringChain, round_number: int) -> None:
    expressions = scoring.expressions() | {"is_live": sql_text("scoring/is_live")}
    forwards = scoring.method.forwards_redirects

    def pay(*, is_amendment: bool) -> None:
        tables.run("scoring/pay", expressions, is_amendment=is_amendment, forwards_redirects=forwards)

    tables.run("scoring/open_books", expressions)
    is_amended = False
    if tables.count("link_sources where not is_current"):
        tables.run("scoring/amendments")
        is_amended = tables.count("payers") > 0
    if is_amended:
        pay(is_amendment=True)
        for _ in range(MOST_REFUND_STEPS):
            tables.run("scoring/debts")
            if not tables.count("payers"):
                break
            tables.attach_segments("debtor_outlinks", "outlinks", tables.column("select distinct segment from debtors"))
            tables.run("scoring/debt_links")
            pay(is_amendment=True)
    if forwards and tables.count("landings"):
        tables.run("scoring/forward_redirects")
    tables.run("scoring/payments", round=round_number)
    if tables.count("payers"):
        pay(is_amendment=False)
    solvency = "(select coalesce(greatest(sum(cash), 0) / nullif(sum(greatest(cash, 0)), 0), 1) from balances)"
    tables.run("scoring/close_books", expressions | {"solvency": solvency if is_amended else "1"}, round=round_number)
