from warcio.archiveiterator import ArchiveIterator


def titles(collection):
    return sorted(page["title"] for page in collection.records())


def archive_of(collection):
    return next((collection.path / "warc").iterdir())


def archived(collection):
    """Each record's type and content, as warcio reads them while it checks their digests."""
    with archive_of(collection).open("rb") as file:
        records = ArchiveIterator(file, check_digests="raise")
        return [(each.rec_type, each.content_stream().read()) for each in records][1:]
