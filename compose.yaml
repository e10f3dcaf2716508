# A home in containers. See docs/guide/container.md.
#   docker compose up --detach --build
#   docker compose exec main penumbra setup
name: penumbra

x-penumbra: &penumbra
  build: .
  # The pages answer to the host's own name, and the broker's plain port stays on its loopback.
  network_mode: host
  volumes: [data:/data]
  restart: unless-stopped
  init: true
  stop_grace_period: 45s
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  # No frame may reach a disk, by swap or by a crash.
  ulimits: {memlock: -1, core: 0}
  logging: {driver: local}

services:
  # It starts once setup has made the logins. Remove it if you use a broker of your own.
  broker:
    <<: *penumbra
    command: [container, broker]

  hub:
    <<: *penumbra
    command: [container, hub]

  main:
    <<: *penumbra
    command: [container, main]

  # Add one like this for each further camera, and then run setup with --camera hall.
  #hall:
  #  <<: *penumbra
  #  command: [container, hall]

volumes:
  data:
