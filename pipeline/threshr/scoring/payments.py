"""Move one round's OPIC cash: take back payments along links that turned out to be template, then pay."""

from collections.abc import Callable, Iterable

from threshr.store.sql_files import Relation, no_rows, union
from threshr.store.tables import Tables

# How many links deep a payment that turned out wrong is followed. What is left by then is shared by all.
MAX_CLAWBACK_STEPS = 4
_TRANSFERS = {"url": "text", "round": "integer"}
_TRANSFERS |= dict.fromkeys(["cash", "corrected", "received", "repaid", "spent"], "double")
Outlinks = Callable[[Iterable[int]], Relation]  # those in some segments


def with_payments(tables: Tables, received: Relation, outlinks: Outlinks) -> Tables:
    """A scope with the round's `transfers`, from which `scored_urls` follows. `received` is cash from elsewhere."""
    made: list[Relation] = []

    def so_far() -> Tables:
        transfers, parts = no_rows(_TRANSFERS), [part for part in (received, *made) if part.rows != 0]
        if parts:
            transfers = Relation(union(Relation(transfers.source), *parts).source, sum(p.rows or 0 for p in parts))
        return tables.given(transfers=transfers)

    def pay(payers: Relation, links: Relation, *, is_correction: bool) -> None:
        made.append(tables.make("payment", payers=payers, payer_links=links, is_correction=is_correction))

    if tables.has_rows("link_sources", "not is_current") and tables.has_rows("corrections"):
        pay(tables["corrections"], tables["round_links"], is_correction=True)
        for _ in range(MAX_CLAWBACK_STEPS):
            step = so_far()
            if not step.has_rows("clawbacks"):
                break
            links = outlinks(step.distinct("clawbacks", "parse_segment"))
            pay(step["clawbacks"], step.make("clawback_links", clawback_outlinks=links), is_correction=True)
    may_have_debts = bool(made) or tables.has_rows(received, "cash < 0")
    if tables.value("scoring").forwards_redirects:
        made.append(so_far()["forwarded_cash"])
    pay(so_far()["round_payers"], tables["round_payer_links"], is_correction=False)
    paid, rescale = so_far(), 1.0
    if may_have_debts:  # null if the others cannot cover them
        [rescale] = paid.column("balances", "if(sum(cash) > 0, sum(cash) / sum(greatest(cash, 0)), null)")
    return paid.given(cash_rescale=rescale)
