# The Home Assistant add-on, which the Supervisor builds from the Dockerfile beside this file.
# See docs/guide/container.md.
name: Penumbra
slug: penumbra
version: "0.3.0"
description: Recognises falls on your cameras without keeping or sending video
arch: [aarch64, amd64]
services: ["mqtt:want"]
# The pages answer to the host's own name and address.
host_network: true
host_uts: true
timeout: 45
tmpfs: true
# No frame may reach a disk, by swap or by a crash.
ulimits: {memlock: -1, core: 0}

options:
  cameras: []
  language: en
schema:
  cameras:
    - room: str(1,64)
      source: str
      username: str?
      password: password?
      person: str?
      rotation: list(0|90|180|270)?
      page_port: port?
  language: list(de|en|es|fr|it|nl)
  first_contact: str?
  ntfy_server: url?
  dashboard_port: port?
  new_password_for: str?
  broker: str?
  broker_username: str?
  broker_password: password?
