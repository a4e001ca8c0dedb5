-- An expression over a `cell`: its type, with the measure of an amount that has a unit, as in `number mass`.
concat_ws(' ', cell.type, nullif(cell.measure, ''), if(cell.measure = '', nullif(cell.unit, ''), null))
