"""The full-text index, and searching it.

Indexing: `documents` are cut into words by `analysis` and added to the `index`. Later
the `feature_indexer` adds embeddings and link scores. Searching: the `engine` parses a
`query`, finds candidates by `matching`, scores them by `ranking`, and turns them into `hits`.
`status` imports `index` and `features`, so these must not load NumPy.
"""
