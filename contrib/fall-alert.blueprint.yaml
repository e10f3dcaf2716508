blueprint:
  name: Penumbra fall alert
  description: >-
    Rings phones, even on silent, when a Penumbra node confirms a fall, and again at each of its
    reminders. Also says when the node has been offline or blind for a while.
    Make one automation for each node.
  domain: automation
  homeassistant:
    min_version: 2025.10.0
  input:
    phones:
      name: Phones
      selector:
        device:
          multiple: true
          filter: { integration: mobile_app }
    fall_sensor:
      name: The node's "Fall"
      selector:
        entity:
          filter: { integration: mqtt, domain: binary_sensor, device_class: safety }
    problem_sensor:
      name: The node's "Problem"
      selector:
        entity:
          filter: { integration: mqtt, domain: binary_sensor, device_class: problem }
    event_entity:
      name: The node's "Event"
      selector:
        entity:
          filter: { integration: mqtt, domain: event }
    problem_minutes:
      name: Report a node that is offline or blind after
      default: 5
      selector:
        number: { min: 0, max: 720, unit_of_measurement: min, mode: box }

# One at a time, so that the fall's event and its state cannot both announce it.
mode: queued
max: 100

trigger_variables:
  problem_sensor: !input problem_sensor
  problem_minutes: !input problem_minutes

triggers:
  # The retained state covers a fall that was confirmed while Home Assistant was down.
  - id: state
    trigger: state
    entity_id: !input fall_sensor
  - id: state
    trigger: homeassistant
    event: start
  # The event covers a fall that began and ended while the broker was down.
  - id: event
    trigger: state
    entity_id: !input event_entity
  # Unlike `for:`, this also fires for a node that was already down when Home Assistant started.
  - id: problem
    trigger: template
    value_template: >-
      {{ states[problem_sensor] is not none and not is_state(problem_sensor, 'off')
         and now() - states[problem_sensor].last_changed >= timedelta(minutes=problem_minutes) }}
  - id: answer
    trigger: event
    event_type: mobile_app_notification_action

variables:
  phones: !input phones
  fall_sensor: !input fall_sensor
  device: "{{ device_id(fall_sensor) }}"
  place: "{{ device_attr(device, 'name_by_user') or device_attr(device, 'name') }}"
  root: "penumbra/{{ (device_attr(device, 'identifiers') | first | last)[9:] }}"
  thumbnail: "{{ device_entities(device) | select('match', 'image[.]') | first | default('') }}"
  announced: "{{ device_entities(device) | select('match', 'text[.]') | first | default('') }}"
  # An entity that comes back from `unavailable` shows its last event again.
  news: >-
    {% if trigger.id == 'state' %}
      {{ 'fall_confirmed' if is_state(fall_sensor, 'on') else 'nothing' }}
    {% elif trigger.id == 'event' %}
      {% set before, after = trigger.from_state, trigger.to_state %}
      {% if before and after and 'unavailable' not in [before.state, after.state]
            and before.attributes.get('id') != after.attributes.get('id') %}
        {{ after.attributes.event_type }}
      {% else %} nothing {% endif %}
    {% elif trigger.id == 'answer' %}
      {% set action = trigger.event.data.get('action', '') | lower %}
      {{ 'answer' if action.startswith(root | lower ~ '/') else 'nothing' }}
    {% else %} problem {% endif %}
  incident: >-
    {{ (trigger.to_state.attributes.get('incident') if trigger.id == 'event' and trigger.to_state
        else state_attr(fall_sensor, 'incident')) or 'none' }}

conditions:
  - >-
    {{ news in ['fall_confirmed', 'reminder', 'test', 'problem', 'answer']
       or news in ['acknowledged', 'closed'] and announced and incident in states(announced) }}

actions:
  - if: "{{ news == 'answer' }}"
    then:
      - action: mqtt.publish
        data:
          topic: "{{ root }}/command"
          qos: 1
          payload: >-
            {% set parts = (trigger.event.data.action | lower).split('/') %}
            {{ {'command': parts[2], 'incident': parts[3]} | tojson }}
      - stop: Passed on to the node

  - if: "{{ news == 'fall_confirmed' and announced != '' }}"
    then:
      # After a restart, the fall may come from the broker a moment before the list does.
      - if: >-
          {{ trigger.id == 'state' and (trigger.from_state is not defined
             or trigger.from_state is none or trigger.from_state.state in ['unknown', 'unavailable']) }}
        then:
          - wait_template: "{{ has_value(announced) }}"
            timeout: 3
      - if: "{{ incident in states(announced) }}"
        then:
          - stop: Already announced

  - variables:
      words:
        fall_confirmed: Somebody has fallen and has not got up.
        reminder: Somebody has fallen and has still not been seen to get up.
        test: This is a test. A fall would sound like this.
        acknowledged: Somebody has acknowledged the fall.
        closed: >-
          {{ {'recovered': 'They are up again.', 'false_alarm': 'Marked as a false alarm.'}.get(
               trigger.to_state.attributes.get('reason'), 'Marked as resolved.')
             if news == 'closed' else '' }}
        problem: >-
          {% if not has_value(problem_sensor) %}The node is offline, and falls are not reported.
          {% elif state_attr(problem_sensor, 'blind') %}The camera cannot be relied on
          ({{ state_attr(problem_sensor, 'blind') }}), so a fall may be missed.
          {% else %}The node has a fault: {{ (state_attr(problem_sensor, 'faults') or []) | join(', ') }}.
          {% endif %}
      quiet:
        tag: "{{ root }}/{{ news if news in ['problem', 'test'] else incident }}"
        ttl: 0
        priority: high
      loud:
        channel: alarm_stream # Android
        push: # iOS
          interruption-level: critical
          sound: { name: default, critical: 1, volume: 1.0 }
        image: "/api/image_proxy/{{ thumbnail }}"
      answers:
        actions:
          - { action: "{{ root }}/acknowledge/{{ incident }}", title: Acknowledge }
          - { action: "{{ root }}/false_alarm/{{ incident }}", title: False alarm, destructive: true }
  - repeat:
      for_each: "{{ phones }}"
      sequence:
        - action: "notify.mobile_app_{{ device_attr(repeat.item, 'name') | slugify }}"
          continue_on_error: true
          data:
            title: "{{ 'Fall: ' if news in ['fall_confirmed', 'reminder'] else '' }}{{ place }}"
            message: "{{ words[news] }}"
            data: >-
              {{ dict(quiet, **dict(loud, **answers)) if news in ['fall_confirmed', 'reminder']
                 else dict(quiet, **loud) if news == 'test' else quiet }}

  - if: "{{ news == 'fall_confirmed' and announced != '' }}"
    then:
      - action: text.set_value
        continue_on_error: true
        target:
          entity_id: "{{ announced }}"
        data:
          value: "{{ ([incident] + states(announced).split() | select('match', 'i-') | list)[:12] | join(' ') }}"
      - wait_template: "{{ incident in states(announced) }}"
        timeout: 3
