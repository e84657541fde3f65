"""The upper level of the hierarchical stance model (Durmus et al. 2019)."""

from torch import Tensor, nn

STATE_SIZE = 32


class PathReader(nn.Module):
    """A bidirectional GRU from one vector for each edge of a path to one row of logits."""

    def __init__(self, edge_size: int, label_count: int) -> None:
        super().__init__()
        self.gru = nn.GRU(edge_size, STATE_SIZE, bidirectional=True)
        self.output = nn.Linear(2 * STATE_SIZE, label_count)

    def forward(self, edges: Tensor) -> Tensor:
        _, ends = self.gru(edges)
        logits: Tensor = self.output(ends.view(1, -1))
        return logits
