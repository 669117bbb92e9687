"""`demo`."""

import shlex
import tempfile
from pathlib import Path
from urllib.parse import urlsplit

import click

import salticid

TOPIC = "birds"
BUDGET = 36
QUERY = "seabird diving for fish"
_DELAY = 0.05
_RUNS = 1


@click.command(short_help="See the main job end to end, offline.")
@click.option(
    "-c",
    "--collection",
    type=click.Path(path_type=Path),
    default="demo-collection",
    metavar="DIR",
    help="Where the demo keeps what it finds. [default: ./demo-collection]",
)
def demo(collection: Path) -> None:
    """Crawl a small web on loopback toward a topic, beside a breadth-first crawl, and search it."""
    from salticid.cli.search import print_hits
    from salticid.demo import folder

    folder.clear(collection)
    folder.claim(collection, _RUNS)
    birds = salticid.Collection(collection)
    _compare_crawls(birds)

    _heading(f"salticid search {shlex.quote(QUERY)}")
    print_hits(birds.search(QUERY, limit=3))

    _heading("Try it yourself")
    for command in ("search owl", "status", "export pages --relevant -o birds.csv"):
        click.echo(f"  salticid {command} -c {shlex.quote(str(collection))}")


def _compare_crawls(birds: "salticid.Collection") -> None:
    from salticid.cli.progress import watching
    from salticid.demo import almanac
    from salticid.demo.server import serving

    articles = almanac.articles()
    wanted = {path for path, article in articles.items() if article.subject == TOPIC}
    click.echo(f"A made-up site has {len(articles)} articles, and {len(wanted)} are about {TOPIC}.")
    click.echo(f"Two crawls start at its home page, with {BUDGET} requests each.")
    with serving(almanac.page) as origin, tempfile.TemporaryDirectory() as scratch:
        plain = salticid.Collection(Path(scratch))
        for collection, topic in ((plain, None), (birds, TOPIC)):
            option = f" --topic {topic}" if topic else ""
            _heading(f"salticid crawl {origin}/{option} --max-pages {BUDGET}")
            with watching(summary=False) as display:
                collection.crawl(origin, topic, max_pages=BUDGET, delay=_DELAY, on_progress=display)
            hits = [urlsplit(page["url"]).path in wanted for page in collection.records()]
            strip = "".join(click.style("#", fg="green") if hit else "." for hit in hits)
            name = "Focused" if topic else "Breadth first"
            click.echo(f"  {name:<14}{strip}  {sum(hits)} about {TOPIC}")
    click.echo(f"\nEach mark is a request, in order; # is an article about {TOPIC}.")


def _heading(text: str) -> None:
    click.secho(f"\n{text}", bold=True)


COMMANDS = [demo]
