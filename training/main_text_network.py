"""The main-text network in PyTorch. salticid.page.content.network runs it in NumPy."""

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from salticid.page.content.features import BlockFeatures, look_up
from salticid.page.content.network import PATH_SCALE, ROUNDS, WINDOW

WIDTH = 32
VECTOR = 4
DROPOUT = 0.1
WORD_DROPOUT = 0.25
# Whole pages lose their words or names, as pages in other languages or with coded classes do.
PAGE_DROPOUT = 0.3


class Trainable(nn.Module):
    def __init__(self, sample: BlockFeatures, word_keys: np.ndarray, name_keys: np.ndarray) -> None:
        super().__init__()
        self.word_keys, self.name_keys = word_keys, name_keys
        self.words = nn.Parameter(torch.randn(len(word_keys), VECTOR) * 0.02)
        self.names = nn.Parameter(torch.randn(len(name_keys), VECTOR) * 0.02)
        self.block = nn.Linear(sample.blocks.shape[1] + VECTOR, WIDTH)
        self.region = nn.Linear(sample.regions.shape[1] + VECTOR, WIDTH)
        self.up = nn.ModuleList(nn.Linear(3 * WIDTH, WIDTH) for _ in range(ROUNDS))
        self.down = nn.ModuleList(nn.Linear(8 * WIDTH, WIDTH) for _ in range(ROUNDS))
        self.verdict = nn.Linear(WIDTH, 1)

    def arrays(self) -> dict[str, np.ndarray]:
        weights = {name: value.half().numpy() for name, value in self.state_dict().items()}
        return weights | {"word_keys": self.word_keys, "name_keys": self.name_keys}

    def forward(self, page: BlockFeatures) -> torch.Tensor:
        count = len(page.blocks)
        words = self._bags(self.words, *look_up(self.word_keys, page.words), count)
        names = self._bags(self.names, *look_up(self.name_keys, page.names), len(page.starts))
        blocks = self._layer(self.block, torch.from_numpy(page.blocks), words)
        regions = self._layer(self.region, torch.from_numpy(page.regions), names)
        order = np.arange(count)
        before, after = np.maximum(order - 1, 0), np.minimum(order + 1, count - 1)
        starts = np.concatenate([page.starts, np.maximum(order - WINDOW, 0), order])
        ends = np.concatenate([page.ends, order + 1, np.minimum(order + WINDOW + 1, count)])
        for up, down in zip(self.up, self.down, strict=True):
            means = _means(blocks, torch.from_numpy(page.weights)[:, None], starts, ends)
            inside, above, below = means.split([len(regions), count, count])
            regions = self._layer(up, regions, inside, inside - inside[0])
            around = [_rows(blocks, at) for at in (before, after, page.headings)] + [above, below]
            path = _path_sums(regions, page) * PATH_SCALE
            blocks = blocks + self._layer(
                down, blocks, _rows(regions, page.block_regions), path, *around
            )
        return self.verdict(blocks)[:, 0]

    def _layer(self, linear: nn.Module, *inputs: torch.Tensor) -> torch.Tensor:
        rows = torch.cat(inputs, 1)
        # One mask for all rows: neighbours would fill in what was dropped from a single block.
        mask = functional.dropout(torch.ones(rows.shape[1]), DROPOUT, self.training)
        return linear(rows * mask).relu()

    def _bags(
        self, vectors: torch.Tensor, places: np.ndarray, owners: np.ndarray, count: int
    ) -> torch.Tensor:
        if self.training:
            # A word goes from the whole page at once, or its repeats would give it away.
            kept = (torch.rand(len(vectors)) > WORD_DROPOUT).numpy()[places]
            kept &= torch.rand(1).item() > PAGE_DROPOUT
            places, owners = places[kept], owners[kept]
        sizes = torch.from_numpy(np.bincount(owners, minlength=count))
        sums = torch.zeros(count, VECTOR)
        sums = sums.index_add(0, torch.from_numpy(owners), _rows(vectors, places))
        return sums / sizes.clamp(min=1).sqrt()[:, None]


def _rows(table: torch.Tensor, places: np.ndarray) -> torch.Tensor:
    return table.index_select(0, torch.from_numpy(places))


def _running(rows: torch.Tensor) -> torch.Tensor:
    return functional.pad(rows.cumsum(0), (0, 0, 1, 0))


def _means(
    rows: torch.Tensor, weights: torch.Tensor, starts: np.ndarray, ends: np.ndarray
) -> torch.Tensor:
    sums, totals = _running(rows * weights), _running(weights)
    return (_rows(sums, ends) - _rows(sums, starts)) / (_rows(totals, ends) - _rows(totals, starts))


def _path_sums(regions: torch.Tensor, page: BlockFeatures) -> torch.Tensor:
    changes = torch.zeros(len(page.blocks) + 1, WIDTH)
    changes = changes.index_add(0, torch.from_numpy(page.starts), regions)
    return changes.index_add(0, torch.from_numpy(page.ends), -regions).cumsum(0)[:-1]
