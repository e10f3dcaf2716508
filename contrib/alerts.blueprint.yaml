blueprint:
  name: Penumbra alerts
  description: >-
    Rings phones, even on silent, for a fall, for inactivity and for a call for help. It repeats, and
    goes on to further contacts, until somebody acknowledges. Also says when the node has been
    offline or blind for a while. Make one automation for each node, then run the drill: put every
    phone on silent and press the node's "Test alert".
  domain: automation
  homeassistant:
    min_version: 2025.10.0
  input:
    alert_sensor:
      name: The node's "Alert"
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
    phones:
      name: First contact's phones
      selector: &phones
        device:
          multiple: true
          filter: { integration: mobile_app }
    second_phones:
      name: Second contact's phones
      default: []
      selector: *phones
    third_phones:
      name: Third contact's phones
      default: []
      selector: *phones
    repeat_minutes:
      name: Ring again at least every
      default: 1
      selector: &minutes
        number: { min: 1, max: 720, unit_of_measurement: min, mode: box }
    escalate_minutes:
      name: Add the next contact after
      default: 3
      selector: *minutes
    problem_minutes:
      name: Report a node that is offline or blind after
      default: 5
      selector: *minutes
    help_triggers:
      name: Buttons that call for help
      description: Any trigger, such as a pendant's press or a sentence said to a voice assistant.
      default: []
      selector:
        trigger:

# One at a time, so that an incident's event and its state cannot both announce it.
mode: queued
max: 100

trigger_variables:
  problem_sensor: !input problem_sensor
  problem_minutes: !input problem_minutes

triggers:
  # The retained state covers an incident that opened while Home Assistant was down.
  - id: penumbra_state
    trigger: state
    entity_id: !input alert_sensor
  - id: penumbra_state
    trigger: homeassistant
    event: start
  # The event covers one that began and ended while the broker was down.
  - id: penumbra_event
    trigger: state
    entity_id: !input event_entity
  # Repeats do not wait for the node, which may have died with the fall.
  - id: penumbra_tick
    trigger: time_pattern
    seconds: /10
  # Unlike `for:`, this also fires for a node that was already down when Home Assistant started.
  - id: penumbra_problem
    trigger: template
    value_template: >-
      {% set sensor = states[problem_sensor] %}
      {{ sensor is not none and sensor.state != 'off'
         and now() - sensor.last_changed >= timedelta(minutes=problem_minutes) }}
  # A standing problem, such as the night's darkness, must not hide a new one.
  - id: penumbra_problem
    trigger: template
    value_template: >-
      {% set sensor = states[problem_sensor] %}
      {{ sensor is not none and sensor.state == 'on'
         and sensor.last_updated - sensor.last_changed >= timedelta(minutes=problem_minutes)
         and now() - sensor.last_updated >= timedelta(minutes=problem_minutes) }}
  - id: penumbra_answer
    trigger: event
    event_type: mobile_app_notification_action
  - triggers: !input help_triggers

variables:
  alert_sensor: !input alert_sensor
  phones: !input phones
  second_phones: !input second_phones
  third_phones: !input third_phones
  repeat_minutes: !input repeat_minutes
  escalate_minutes: !input escalate_minutes
  device: "{{ device_id(alert_sensor) }}"
  root: "penumbra/{{ (device_attr(device, 'identifiers') | first | last)[9:] }}"
  # Lists the incidents that have been announced. A ! follows one that a phone has answered.
  memory: "{{ device_entities(device) | select('match', 'text[.]') | first | default('text.none') }}"
  quiet_s: "{{ as_timestamp(now()) - as_timestamp(this.attributes.get('last_triggered'), 0) }}"
  # An entity that comes back from `unavailable` shows its last event again.
  event: >-
    {% set before, after = trigger.get('from_state'), trigger.get('to_state') %}
    {{ dict(after.attributes) | to_json | from_json
       if trigger.get('id') == 'penumbra_event' and before and after
          and 'unavailable' not in [before.state, after.state]
          and before.attributes.get('id') != after.attributes.get('id')
       else {} }}
  news: >-
    {% set id = trigger.get('id') %}
    {% if id is none %} nothing
    {% elif not id.startswith('penumbra_') %} button
    {% elif id == 'penumbra_event' %} {{ event.get('event_type', 'nothing') }}
    {% elif id == 'penumbra_answer' %}
      {{ 'answer' if (trigger.event.data.get('action', '') | lower).startswith(root | lower ~ '/')
         else 'nothing' }}
    {% else %} {{ id[9:] }} {% endif %}

conditions:
  - >-
    {% set known, incident = states(memory).split(), event.get('incident', 'none') %}
    {% set waiting = (state_attr(alert_sensor, 'waiting') or []) | map(attribute='incident') | list %}
    {% if news == 'state' %} {{ waiting | reject('in', states(memory)) | list != [] }}
    {% elif news == 'tick' %}
      {{ quiet_s >= 60 * repeat_minutes - 5
         and waiting | map('regex_replace', '$', '!') | reject('in', known) | list != [] }}
    {# An outage's reminders all arrive at once. #}
    {% elif news == 'reminder' %} {{ incident in waiting and (quiet_s >= 5 or incident ~ '!' in known) }}
    {% elif news in ['acknowledged', 'closed'] %} {{ incident in states(memory) or quiet_s < 60 }}
    {% else %}
      {{ news in ['fall_confirmed', 'inactivity', 'help', 'test', 'problem', 'answer', 'button'] }}
    {% endif %}

actions:
  - choose:
      - conditions: "{{ news == 'answer' }}"
        sequence:
          - variables:
              answer: "{{ (trigger.event.data.action | lower).split('/')[2:] }}"
          - action: mqtt.publish
            continue_on_error: true
            data:
              topic: "{{ root }}/command"
              qos: 1
              payload: >-
                {{ {'command': answer[0], 'incident': answer[1], 'learn': 'learn' in answer} | tojson }}
          # This stops the ringing even if the node cannot be reached. Its next reminder undoes it.
          - action: text.set_value
            target:
              entity_id: "{{ memory }}"
            data:
              value: >-
                {{ ([answer[1] ~ '!'] + states(memory).split() | select('match', 'i-')
                    | reject('in', answer[1] ~ '!') | list)[:12] | join(' ') }}
          - wait_template: "{{ answer[1] ~ '!' in states(memory) }}"
            timeout: 3
          - stop: Passed on to the node
      - conditions: "{{ news == 'button' }}"
        sequence:
          - action: mqtt.publish
            continue_on_error: true
            data:
              topic: "{{ root }}/command"
              qos: 1
              payload: '{"command": "help"}'
          - wait_template: >-
              {{ has_value(problem_sensor) and 'help' in
                 (state_attr(alert_sensor, 'waiting') or []) | map(attribute='kind') }}
            timeout: 5
          - if: "{{ wait.completed }}"
            then:
              - stop: The node has opened an incident
      # After a restart, the state may come from the broker a moment before the memory does.
      # If nothing has rung for a day, there is nothing in the memory to wait for.
      - conditions: "{{ news == 'state' and not has_value(memory) and quiet_s < 86400 }}"
        sequence:
          - wait_template: "{{ has_value(memory) }}"
            timeout: 3

  - variables:
      place: "{{ device_attr(device, 'name_by_user') or device_attr(device, 'name') }}"
      thumbnail: "{{ device_entities(device) | select('match', 'image[.]') | first | default('') }}"
      loud: "{{ news not in ['acknowledged', 'closed', 'problem'] }}"
      subjects: >-
        {% set waiting = state_attr(alert_sensor, 'waiting') or [] %}
        {% if news == 'state' %} {{ waiting | rejectattr('incident', 'in', states(memory)) | list }}
        {% elif news == 'tick' %}
          {% set answered = states(memory).split() | select('search', '!') | join %}
          {{ waiting | rejectattr('incident', 'in', answered) | list }}
        {% elif news == 'reminder' %} {{ waiting | selectattr('incident', 'eq', event.incident) | list }}
        {% elif news in ['acknowledged', 'closed'] %} {{ [event] if event.incident in states(memory) else [] }}
        {% elif news in ['fall_confirmed', 'inactivity', 'help'] %}
          {{ [] if event.incident in states(memory)
             else [dict(event, kind=news.split('_')[0], since=event.time)] }}
        {% else %} {{ [dict(kind=news, since=event.get('time'), time_trusted=event.get('time_trusted'))] }}
        {% endif %}
      contacts: >-
        {% set groups = [phones, second_phones, third_phones] | select | list %}
        {% set waited_s = as_timestamp(now()) - as_timestamp(states[alert_sensor].last_changed)
                          if is_state(alert_sensor, 'on') else 0 %}
        {% set reached = 1 if news == 'problem'
                         else 3 if news in ['test', 'button', 'acknowledged', 'closed']
                         else 1 + (waited_s / (60 * escalate_minutes)) | int %}
        {{ groups[:reached] | sum(start=[]) | unique | list }}

  - repeat:
      for_each: "{{ subjects }}"
      sequence:
        - variables:
            subject: "{{ repeat.item }}"
            incident: "{{ repeat.item.get('incident', '') }}"
            dark: >-
              {{ news == 'problem' and state_attr(problem_sensor, 'blind') == 'dark'
                 and not state_attr(problem_sensor, 'faults') }}
            words: >-
              {% set zone, reason = subject.get('zone'), subject.get('reason') %}
              {% if news == 'acknowledged' %} Somebody has acknowledged the alert.
              {% elif news == 'closed' %}
                {{ {'recovered': 'They are up and moving again.', 'false_alarm': 'Marked as a false alarm.'}
                   .get(reason, 'Marked as resolved.') }}
              {% elif news == 'test' %} This is a test. A real alert would sound like this.
              {% elif news == 'button' %}
                Somebody has called for help. The node cannot be reached, so this will not ring again.
              {% elif dark %} The room is dark, so a fall cannot be seen.
              {% elif news == 'problem' and not has_value(problem_sensor) %}
                The node is offline, and falls are not reported.
              {% elif news == 'problem' %}
                {% set blind, faults = state_attr(problem_sensor, 'blind'), state_attr(problem_sensor, 'faults') %}
                {{ 'The camera cannot be relied on (%s), so a fall may be missed.' % blind if blind else '' }}
                {{ 'The node has a fault: %s.' % faults | join(', ') if faults else '' }}
              {% elif subject.kind == 'fall' %} Somebody has fallen and has not got up.
              {% elif subject.kind == 'help' %} Somebody has called for help.
              {% elif reason == 'still' %} Somebody in the room has not been up and moving for too long.
              {% elif reason == 'resting' %} Somebody has stayed too long in "{{ zone }}".
              {% elif reason == 'out_of_view' %} Somebody went through "{{ zone }}" and has not come back.
              {% elif reason == 'not_up' %} Somebody has not got up from "{{ zone }}" at the usual time.
              {% else %} Nobody has been seen since a power cut or a pause.
              {% endif %}
              {% if loud and news in ['tick', 'reminder'] %} This is a reminder. {% endif %}
              {% set minutes = ((as_timestamp(now()) - as_timestamp(subject.get('since'), as_timestamp(now()))) / 60) | int %}
              {% if loud and minutes >= 2 %}
                It was raised {{ '%d h ' % (minutes // 60) if minutes >= 60 else '' }}{{ minutes % 60 }} min ago
                {{- '' if subject.time_trusted else ", by the node's clock, which may be wrong" }}.
              {% endif %}
            choices: >-
              {% set offers = [] if not incident or news == 'closed'
                 else [('resolve', '', 'They are all right')] if news == 'acknowledged'
                 else [('acknowledge', '', 'Acknowledge'), ('false_alarm', '', 'False alarm')]
                      + [('false_alarm', '/learn', 'False alarm, and learn')] * (subject.kind == 'fall') %}
              [{% for command, extra, title in offers %}
                {{ {'action': root ~ '/' ~ command ~ '/' ~ incident ~ extra, 'title': title} }},
              {% endfor %}]
        - repeat:
            for_each: "{{ contacts }}"
            sequence:
              - action: "notify.mobile_app_{{ device_attr(repeat.item, 'name') | slugify }}"
                continue_on_error: true
                data:
                  title: "{{ subject.kind | capitalize ~ ': ' if loud and incident else '' }}{{ place }}"
                  message: "{{ words.split() | join(' ') }}"
                  # `channel` and `importance` are Android's, and `push` is iOS's.
                  data: >-
                    {% set common = {'tag': root ~ '/' ~ (incident or news), 'ttl': 0,
                                     'priority': 'high', 'actions': choices} %}
                    {% if loud %}
                      {{ dict(common, channel='alarm_stream', image='/api/image_proxy/' ~ thumbnail,
                              push={'interruption-level': 'critical',
                                    'sound': {'name': 'default', 'critical': 1, 'volume': 1.0}}) }}
                    {% elif dark or repeat.item not in phones %}
                      {{ dict(common, channel='Penumbra, silent', importance='low',
                              push={'interruption-level': 'passive', 'sound': 'none'}) }}
                    {% else %} {{ common }} {% endif %}

  - variables:
      rung: "{{ subjects | map(attribute='incident', default='') | select | list if loud else [] }}"
  - if: "{{ rung | reject('in', states(memory).split()) | list != [] }}"
    then:
      - action: text.set_value
        target:
          entity_id: "{{ memory }}"
        data:
          value: >-
            {% set others = states(memory).split() | select('match', 'i-')
                            | reject('in', rung | join('! ') ~ '!') | list %}
            {{ (rung + others)[:12] | join(' ') }}
      - wait_template: "{{ rung[0] in states(memory).split() }}"
        timeout: 3
