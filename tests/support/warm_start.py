"""What every node of the kill runs needs, made once in the process that they are forked from."""

import gc

from penumbra.recognition.model import Model
from tests.support.home import a_fall

PICTURES = list(a_fall())[10:]  # the first second of walking adds nothing
MODEL = Model()
gc.freeze()  # or each node's first collection would copy all of that process
