"""Where the models run: in this process, on every card of this machine, or on a Ray cluster.

A job is a function of a `Pipeline` and of keyword arguments, and keeps nothing between calls. So
the same job runs anywhere, and one whose process died is simply run again.
"""

from arguendo.errors import ArguendoError
from arguendo.settings import ModelSettings
from arguendo_backend.workers.pool.cards import Card, cards
from arguendo_backend.workers.pool.pools import Alone, Pool, Spread

__all__ = ["Pool", "open_pool"]


def open_pool(models: ModelSettings, ray_address: str | None, training: bool = False) -> Pool:
    """Training needs one place, and takes the last: waiting annotators go to the first."""
    if ray_address:
        try:
            from arguendo_backend.workers.pool.cluster import Cluster
        except ImportError:
            raise ArguendoError(
                "ARGUENDO_RAY_ADDRESS needs Ray: pip install 'arguendo[ray]'."
            ) from None
        cluster = Cluster(ray_address, models)
        return Spread(lambda: cluster.places()[:: -1 if training else 1])
    each = [models.model_copy(update={"device": device}) for device in cards(models)]
    if training or len(each) < 2:
        return Alone(each[-1] if each else models)
    places = [Card(one) for one in each]
    return Spread(lambda: places)
