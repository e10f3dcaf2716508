import cv2
import numpy as np

from penumbra.deidentify.featureless import featureless


def test_a_head_loses_its_features_and_keeps_its_outline():
    head = cv2.circle(np.zeros((64, 64), np.uint8), (12, 30), 10, 200, cv2.FILLED)
    face = head.copy()
    for eye_or_mouth in [(8, 26), (16, 26), (12, 35)]:
        cv2.circle(face, eye_or_mouth, 2, 40, cv2.FILLED)

    shown = featureless(face)

    assert np.array_equal(shown, featureless(head))
    assert np.count_nonzero(shown != head) < 0.05 * np.count_nonzero(head)
