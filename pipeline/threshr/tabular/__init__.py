"""Tables from pages: the columns of each type of page, and the rows within a page."""
