"""The scope of each site, as a crawler's runs have set it."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

import msgspec

from salticid.core.settings import Bounds
from salticid.store.runs import Facts


class SavedScope(NamedTuple):
    """What one crawler may fetch."""

    bounds: Bounds
    """For the hosts that have none of their own. Its blocklist holds for all hosts."""
    sites: list[str]
    """The seeds' sites."""
    by_site: dict[str, Bounds]
    trusted_hosts: list[str]
    """They may have private addresses, since the user gave them."""


def load_scope(facts: Facts, crawler: str) -> SavedScope:
    bounds = msgspec.convert(facts.get(f"{crawler}.bounds", {}), Bounds)
    sites = facts.get(f"{crawler}.sites", [])
    # The first release kept one scope for all sites.
    by_site = dict.fromkeys(sites, bounds.of_one_site())
    groups = facts.get(f"{crawler}.site_bounds", [])
    for own, members in msgspec.convert(groups, list[tuple[Bounds, list[str]]]):
        by_site |= dict.fromkeys(members, own)
    return SavedScope(bounds, sites, by_site, facts.get(f"{crawler}.hosts", []))


def save_scope(facts: Facts, crawler: str, scope: SavedScope) -> None:
    facts.put(f"{crawler}.bounds", scope.bounds)
    facts.put(f"{crawler}.hosts", sorted(scope.trusted_hosts))
    save_sites(facts, crawler, scope.sites, scope.by_site)


def save_sites(
    facts: Facts, crawler: str, sites: Iterable[str], by_site: Mapping[str, Bounds]
) -> None:
    facts.put(f"{crawler}.sites", sorted(sites))
    facts.put(f"{crawler}.site_bounds", list(sites_by_bounds(by_site).items()))


def sites_by_bounds(by_site: Mapping[str, Bounds]) -> dict[Bounds, list[str]]:
    groups: dict[Bounds, list[str]] = {}
    for site in sorted(by_site):
        groups.setdefault(by_site[site], []).append(site)
    return groups
