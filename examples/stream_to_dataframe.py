"""Put a crawl's pages into a DataFrame as they come. It needs pandas."""

from tempfile import TemporaryDirectory

import pandas as pd
from bookshop import bookshop

import salticid

with bookshop() as url, TemporaryDirectory() as folder:
    pages = pd.DataFrame(salticid.Collection(folder).stream(url, delay=0))

print(len(pages), "pages")
print(pages.groupby("depth")["title"].agg(["count", "min"]))
