"""Splitting a list, such as a page of search results, into records, with no code for its site.

reader.py    `read_listing`: the records, the stated total and the next page; start here
blocks.py    finds the repeated blocks that are the records
messages.py  reads how many records a page says that there are
"""
