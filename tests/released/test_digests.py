"""A store refuses to go on if the digest of a user's code changes, so our part in it must not."""

import json
from pathlib import Path

from digests import digests

RELEASED = Path(__file__).parents[1] / "stored" / "release-3" / "digests.json"


def test_our_names_enter_a_users_digest_as_they_did():
    released, present = json.loads(RELEASED.read_text()), digests()
    changed = [name for name, digest in released.items() if present[name] != digest]
    assert changed == ["rule threshold"]  # whose range for fitting has been corrected
