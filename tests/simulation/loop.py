"""An event loop whose clock jumps to the next timer, rather than wait for it."""

import asyncio
import selectors


class VirtualTimeLoop(asyncio.SelectorEventLoop):
    def __init__(self):
        self.now = 0.0
        loop = self

        class Jumping(selectors.SelectSelector):
            def select(self, timeout=None):
                assert timeout is not None, "every task is waiting, and no timer is set"
                loop.now += timeout
                return []

        super().__init__(Jumping())

    def time(self):
        return self.now
