TEST_PACKAGES += gcc-aarch64-linux-gnu libc6-dev-arm64-cross qemu-user
TEST_PACKAGES += gir1.2-gst-rtsp-server-1.0 gstreamer1.0-plugins-good gstreamer1.0-tools python3-gi
TEST_PACKAGES += shellcheck systemd
