"""URLs as text: normalising, scope, filters, traps, seeds and schedules."""
