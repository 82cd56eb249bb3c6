"""What the parts of one process share."""

from upcard.accounts.accounts import Accounts
from upcard.runtime.background import Background
from upcard.runtime.metrics import Metrics
from upcard.settings import Settings
from upcard.store.health import Health
from upcard.store.interface import Store


class Services:
    def __init__(self, settings: Settings, store: Store) -> None:
        self.settings = settings
        self.store = store
        self.accounts = Accounts(store)
        self.health = Health(store)
        self.metrics = Metrics()
        self.background = Background()
