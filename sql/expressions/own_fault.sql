-- An expression over a row of documents: why the page is no page at all, or null.
coalesce(problem, if(verdict = 'utility', verdict, null))
