from pathlib import Path

from argon2 import PasswordHasher

ROOT = Path(__file__).parents[2]
QUICK_HASHER = PasswordHasher(1, 8, 1)  # A real one takes 0.1 s.
