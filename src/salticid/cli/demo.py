"""The command `demo`, which crawls and searches the sites of `salticid.demo`."""

import os
import shlex
import shutil
import sys
import tempfile
from pathlib import Path
from urllib.parse import urlsplit

import click

import salticid
from salticid.cli.search import print_hits
from salticid.cli.terminal import print_heading
from salticid.core.text import counted

TOPIC = "birds"
BUDGET = 36
QUERY = "seabird diving for fish"
_DELAY = 0.05
_RUNS = 4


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
    from salticid.demo.harness import make_collection

    os.environ.setdefault("SALTICID_MODEL", "builtin")  # the demo downloads nothing
    make_collection(collection, _RUNS)
    birds = salticid.Collection(collection)
    _compare_crawls(birds)
    _collect_posts_and_records(birds)
    birds.index()

    print_heading(f"salticid search {shlex.quote(QUERY)}")
    print_hits(birds.search(QUERY, limit=3))

    print_heading("Try it yourself")
    program, where = shlex.quote(_program()), shlex.quote(str(collection))
    for command in ("search owl", "export posts -o posts.csv", "graph"):
        click.echo(f"  {program} {command} -c {where}")
    click.echo(f"\nTo open it in your browser:\n  {program} serve -c {where}")


def _compare_crawls(birds: "salticid.Collection") -> None:
    from salticid.cli.progress import show_progress
    from salticid.demo import almanac
    from salticid.demo.harness import serving

    articles = almanac.articles()
    wanted = {path for path, article in articles.items() if article.subject == TOPIC}
    click.echo(f"A made-up site has {len(articles)} articles, and {len(wanted)} are about {TOPIC}.")
    click.echo(f"Two crawls start at its home page, with {BUDGET} requests each.")
    with serving(almanac.page) as origin, tempfile.TemporaryDirectory() as scratch:
        plain = salticid.Collection(Path(scratch))
        for collection, topic in ((plain, None), (birds, TOPIC)):
            option = f" --topic {topic}" if topic else ""
            print_heading(f"salticid crawl {origin}/{option} --max-pages {BUDGET}")
            with show_progress(summary=False) as display:
                collection.crawl(origin, topic, max_pages=BUDGET, delay=_DELAY, on_progress=display)
            hits = [urlsplit(page["url"]).path in wanted for page in collection.records()]
            strip = "".join(click.style("#", fg="green") if hit else "." for hit in hits)
            name = "Focused" if topic else "Breadth first"
            click.echo(f"  {name:<14}{strip}  {sum(hits)} about {TOPIC}")
    click.echo(f"\nEach mark is a request, in order; # is an article about {TOPIC}.")


def _collect_posts_and_records(birds: "salticid.Collection") -> None:
    from salticid.cli.progress import show_progress
    from salticid.demo import database, forum, shop
    from salticid.demo.harness import serving

    with serving(forum.page) as origin, show_progress(summary=False) as display:
        print_heading(f"salticid forum {origin}/")
        run = birds.forum(origin, delay=_DELAY, on_progress=display)
    click.echo(f"  {_found(run)}, from a forum that it has no code for")

    with serving(database.page) as origin, show_progress(summary=False) as display:
        print_heading(f"salticid forms {origin}/ --harvest")
        run = birds.forms(origin, harvest=True, delay=_DELAY, on_progress=display)
    click.echo(f"  {_found(run)}; its search form hides {database.SIGHTINGS}")

    with serving(shop.page) as origin, show_progress(summary=False) as display:
        print_heading(f'salticid table {origin}/goods --fields "name, price, weight"')
        fields = "name, price, weight"
        run = birds.table(f"{origin}/goods", fields, delay=_DELAY, on_progress=display)
    click.echo(f"  {_found(run)}, with no selector")


def _found(run: "salticid.Progress") -> str:
    found = ", ".join(counted(number, noun) for noun, number in run.found.items())
    return f"{counted(run.requests, 'request')} brought {found}"


def _program() -> str:
    """How to run this program again. `make demo` leaves it in a folder that is not on the PATH."""
    beside = shutil.which("salticid", path=Path(sys.executable).parent)
    if shutil.which("salticid") or not beside:
        return "salticid"
    script = Path(beside)
    return str(script.relative_to(Path.cwd()) if script.is_relative_to(Path.cwd()) else script)
