"""Moves credits between the site's wallet and the casino, exactly once.

1. Record the transfer as pending. A deposit leaves the wallet in the same transaction.
2. Ask the casino, with the transfer's key as the idempotency key.
3. Record its answer. A withdrawal reaches the wallet in the same transaction.

Whatever dies in between, the transfer stays pending, and steps 2 and 3 are safe to repeat.
"""

import json
import logging
from contextlib import closing
from http.client import HTTPConnection, HTTPException

from database import Database

log = logging.getLogger(__name__)


class Wallet:
    def __init__(self, database: Database, admin_port: int, admin_key: str) -> None:
        self._transaction = database.transaction
        self._admin_port = admin_port
        self._admin_key = admin_key

    def transfer(self, user: str, id: str, amount: int) -> str:
        """Gives "done", "refused" or "pending". The same `id` again moves nothing more."""
        key = f"{user}:{id}"
        with self._transaction() as db:
            if not db.execute("SELECT 1 FROM transfers WHERE key = ?", [key]).fetchone():
                debit = "UPDATE users SET wallet = wallet - :n WHERE id = :user AND wallet >= :n"
                is_covered = db.execute(debit, {"n": max(amount, 0), "user": user}).rowcount
                row = key, user, amount, "pending" if is_covered else "refused"
                db.execute("INSERT INTO transfers VALUES (?, ?, ?, ?)", row)
        return self._finish(key)

    def finish_pending(self) -> None:
        with self._transaction() as db:
            keys = db.execute("SELECT key FROM transfers WHERE state = 'pending'").fetchall()
        for [key] in keys:
            self._finish(key)

    def _finish(self, key: str) -> str:
        with self._transaction() as db:
            query = "SELECT user, amount, state FROM transfers WHERE key = ?"
            user, amount, state = db.execute(query, [key]).fetchone()
        if state != "pending":
            return state
        state = self._ask_casino(key, user, amount)
        with self._transaction() as db:
            update = "UPDATE transfers SET state = ? WHERE key = ? AND state = 'pending'"
            is_first = db.execute(update, [state, key]).rowcount
            if is_first and state == "done" and amount < 0:
                db.execute("UPDATE users SET wallet = wallet + ? WHERE id = ?", [-amount, user])
        return state

    def _ask_casino(self, key: str, user: str, amount: int) -> str:
        path, body = f"/api/players/sub:{user}/credits", json.dumps({"amount": amount})
        headers = {
            "Authorization": f"Bearer {self._admin_key}",
            "Content-Type": "application/json",
            "Idempotency-Key": key,
        }
        try:
            with closing(HTTPConnection("127.0.0.1", self._admin_port, timeout=10)) as http:
                http.request("POST", path, body, headers)
                response = http.getresponse()
                answer = json.load(response)
        except (OSError, HTTPException, ValueError) as error:
            log.warning("Transfer %s has no answer yet: %s", key, error)
            return "pending"
        if response.status == 200:
            return "done"
        if answer.get("code") == "insufficient_funds":  # Only a withdrawal gets this.
            return "refused"
        # An earlier try may have moved the credits, so no other error is a reason to refund.
        log.warning("Transfer %s is held up: %s", key, answer)
        return "pending"
