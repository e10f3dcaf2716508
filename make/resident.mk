TEST_PACKAGES += alsa-utils espeak-ng
