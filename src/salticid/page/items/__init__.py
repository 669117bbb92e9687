"""Reading the pages of a site's items as the rows of one table, with no code for the site.

cells.py       `read_item`: every value that one page shows, under a key for its place
structured.py  the page's JSON-LD, microdata and Open Graph
values.py      what a value looks like, and prices, numbers and dates in a normal form
alignment.py   compares several pages, and finds the columns of their template
columns.py     which of those describe the item, and what each is called
naming.py      how alike two names are
matching.py    chooses a column for each of the user's fields
learning.py    `learn_template`; start here
template.py    reading a page with what was learned
record.py      `Page.record`: what a single page is about
"""
