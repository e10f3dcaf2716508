"""One policy for every file in the state folder.

Each is written twice, with a checksum. If one copy is damaged the other is used, the damaged one
is kept, and a fault stays until a carer has seen it.
"""

from penumbra.stored.documents import json_file
from penumbra.stored.files import StoredFile

__all__ = ["StoredFile", "json_file"]
