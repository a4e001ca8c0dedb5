-- The weakest verdict that refuses a link: `Verdict.MARKED` in records/harm.py.
10
