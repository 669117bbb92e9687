"""`forms`: finding searchable databases, and harvesting the records behind their forms.

crawler.py   the crawler, which joins all of these; start here
scorer.py    rates pages and forms, and orders the queue
retopic.py   loads the scorer, and rates what is stored anew for another topic
forms/       reads and classifies the forms of any page
discovery/   finds the sites on the topic, and the forms within each
harvest/     queries a form until it has shown its records
results/     reads the records from a result page
store.py     the tables; export.py reads them, and kind.py registers both
"""
