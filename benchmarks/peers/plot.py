"""Draw what crawl_speed.py measured: plot.py JSON PICTURE"""

import json
import sys

from matplotlib.figure import Figure

TITLES = {"wiki": "The wiki: small pages, many links", "heavy": "Heavy real pages, main text"}
OURS, THEIRS = "#1f6f5c", "#9aa3a8"

sites = json.loads(sys.argv[1])
for crawlers in sites.values():
    del crawlers["The floor"]  # it stores nothing, and would dwarf the rest

figure = Figure(figsize=(8, 4.8), layout="constrained")
panels = figure.subplots(len(sites), height_ratios=[len(each) for each in sites.values()])
for panel, (site, crawlers) in zip(panels, sites.items(), strict=True):
    names = sorted(crawlers, key=lambda name: crawlers[name]["per_cpu_second"])
    rates = [crawlers[name]["per_cpu_second"] for name in names]
    colours = [OURS if name.startswith("salticid") else THEIRS for name in names]
    panel.bar_label(panel.barh(names, rates, color=colours), fmt="%.0f", padding=3)
    panel.set_title(TITLES[site], loc="left", fontsize=11)
    panel.spines[["top", "right"]].set_visible(False)
    panel.margins(x=0.08)
panels[-1].set_xlabel("Pages a CPU-second")
figure.savefig(sys.argv[2], dpi=100)
