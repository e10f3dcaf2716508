"""One policy for every file in the state folder.

What can be read of a damaged file is used, the file is kept, and a fault stays until a carer has
seen it. A newer release's file is left as it is, and this release works on a file beside it.
"""

from penumbra.stored.documents import json_file
from penumbra.stored.files import Reading, StoredFile

__all__ = ["Reading", "StoredFile", "json_file"]
