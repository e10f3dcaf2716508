# For x86-64 and 64-bit ARM. See docs/guide/container.md.
ARG BASE=debian:bookworm-slim
# Only Home Assistant's Supervisor gives this, and so gets the add-on.
ARG BUILD_ARCH

FROM $BASE AS system
RUN apt-get update -qq \
    && DEBIAN_FRONTEND=noninteractive apt-get install -qq --yes --no-install-recommends \
        ca-certificates mosquitto python3 tzdata \
    && rm -rf /var/lib/apt/lists/*

FROM system AS build
RUN apt-get update -qq \
    && apt-get install -qq --yes --no-install-recommends gcc libc6-dev python3-dev python3-venv
COPY . /source
RUN mkdir /opt/penumbra && /source/systemd/build.sh /opt/penumbra
# The models go into the image, so that a container needs no internet to start.
RUN /opt/penumbra/bin/penumbra fetch-encoder

FROM system AS image
COPY --from=build /opt/penumbra /opt/penumbra
COPY container/health-check container/start-add-on /usr/local/bin/
# The links let each command find its files where it would on a board.
RUN useradd --uid 1000 --user-group --home-dir /data --shell /usr/sbin/nologin penumbra \
    && for folder in /etc/penumbra /var/lib/penumbra; do \
        mkdir -p /data$folder && ln -s /data$folder $folder; done \
    && chown -R penumbra: /data && chmod 700 /data \
    && ln -sf /data/etc/localtime /etc/localtime
ENV PATH=/opt/penumbra/bin:$PATH PENUMBRA_VOLUME=/data HOME=/data PYTHONUNBUFFERED=1 \
    OPENBLAS_NUM_THREADS=1 MALLOC_ARENA_MAX=2
USER 1000:1000
VOLUME /data
HEALTHCHECK --interval=30s --start-period=180s CMD ["health-check"]
ENTRYPOINT ["penumbra"]
CMD ["container"]

FROM image AS image-as-add-on
USER root
ENTRYPOINT ["start-add-on"]

FROM image${BUILD_ARCH:+-as-add-on}
