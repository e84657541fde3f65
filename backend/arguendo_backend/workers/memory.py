"""How the workers share a card."""

from arguendo.settings import ModelSettings
from arguendo_backend.settings import Settings

SHARES = {"labels": 0.2, "objections": 0.6, "training": 0.2}
# Equal, so that both choose the same generator.
SHARES_TRAINING_OBJECTIONS = {"labels": 0.2, "objections": 0.4, "training": 0.4}


def within_share(models: ModelSettings, role: str, settings: Settings) -> ModelSettings:
    """`gpu_memory` caps one process, and the user's figure is for all of the backend's."""
    shares = SHARES_TRAINING_OBJECTIONS if settings.train_objections else SHARES
    cap = models.gpu_memory and models.gpu_memory * shares[role]
    return models.model_copy(update={"gpu_memory": cap})
