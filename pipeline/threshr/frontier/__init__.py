"""The known URLs between rounds: seeds, filters, budgets, and which are due."""
