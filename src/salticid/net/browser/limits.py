"""The caps on what one page can make the browser do. docs/limits.md lists them for users."""

REQUESTS = 60
BYTES = 50_000_000
SCRIPT_SECONDS = 15.0  # not counting the waits for its requests
WHOLE_SECONDS = 180.0
READING_SECONDS = 5.0
