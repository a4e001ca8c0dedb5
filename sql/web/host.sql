-- One host's size, health and politeness.
-- Grain: one row, or none.
select * from hosts where host = $host
