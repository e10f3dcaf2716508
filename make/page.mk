TEST_PACKAGES += chromium
