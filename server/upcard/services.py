"""What the parts of one process share."""

from upcard.background import Background
from upcard.metrics import Metrics
from upcard.players.accounts import Accounts
from upcard.settings import Settings
from upcard.store.interface import Store
from upcard.store_health import Health


class Services:
    def __init__(self, settings: Settings, store: Store) -> None:
        self.settings = settings
        self.store = store
        self.accounts = Accounts(store)
        self.health = Health(store)
        self.metrics = Metrics()
        self.background = Background()
