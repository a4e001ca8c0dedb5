"""The version of the code that reads pages, learns templates and cleans."""

# Raise it with any change to what a page parses to, a changed default included. Each parse and each template records
# it, and the next run redoes those of another version from the stored bodies.
PARSER_VERSION = 13
