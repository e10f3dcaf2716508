blueprint:
  name: Penumbra alerts
  description: >-
    Rings phones, even on silent, for a fall, for inactivity and for a call for help. It repeats, and
    goes on to further contacts, until somebody acknowledges. Also says when a node has been
    offline or blind for a while. One automation serves all the nodes that you choose. Then run the
    drill: put every phone on silent and press each node's "Test alert".
  domain: automation
  homeassistant:
    min_version: 2025.10.0
  input:
    alert_sensor:
      name: Each node's "Alert"
      selector:
        entity:
          multiple: true
          filter: { integration: mqtt, domain: binary_sensor, device_class: safety }
    event_entity:
      name: Each node's "Event"
      selector:
        entity:
          multiple: true
          filter: { integration: mqtt, domain: event }
    problem_sensor:
      name: Report only these nodes' "Problem"
      description: Leave it empty to hear when any of the nodes is offline or blind.
      default: []
      selector:
        entity:
          multiple: true
          filter: { integration: mqtt, domain: binary_sensor, device_class: problem }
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
      description: After half an hour it rings more slowly, since a phone gets only so many pushes a day.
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
      description: Any trigger, such as a pendant's press or a sentence said to a voice assistant. The call goes through the first node.
      default: []
      selector:
        trigger:

# One at a time, so that an incident's event and its state cannot both announce it.
mode: queued
max: 500

triggers:
  # The retained state covers an incident that opened while Home Assistant was down.
  - id: penumbra_state
    trigger: state
    entity_id: !input alert_sensor
  - id: penumbra_start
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
  # A run is about one node. News that concerns several is handed on to a run for each.
  - id: penumbra_each
    trigger: event
    event_type: penumbra_each
  - id: penumbra_answer
    trigger: event
    event_type: mobile_app_notification_action
  # Each push is a run of its own. A phone's missing action ends a run, whatever `continue_on_error` says.
  - id: penumbra_push
    trigger: event
    event_type: penumbra_push
  # Without the broker every entity is unavailable, so each run hands the open alerts on to the next.
  - id: penumbra_outage
    trigger: event
    event_type: penumbra_outage
  - triggers: !input help_triggers

variables:
  chosen_alerts: !input alert_sensor
  chosen_problems: !input problem_sensor
  problem_minutes: !input problem_minutes
  phones: !input phones
  second_phones: !input second_phones
  third_phones: !input third_phones
  repeat_minutes: !input repeat_minutes
  escalate_minutes: !input escalate_minutes
  # A node that has been deleted must not stop the others from ringing.
  nodes: >-
    [{% for alert in ([chosen_alerts] if chosen_alerts is string else chosen_alerts) if device_id(alert) %}
      {% set device = device_id(alert) %}
      {{ {'alert': alert, 'device': device,
          'root': 'penumbra/' ~ (device_attr(device, 'identifiers') | first | last)[9:],
          'problem': device_entities(device) | select('is_state_attr', 'device_class', 'problem')
                     | first | default('binary_sensor.none')} }},
    {% endfor %}]
  # Those whose problem has just lasted long enough. Unlike `for:`, this also finds a node that was down when
  # Home Assistant started. A standing problem, such as the night's darkness, does not hide a new one.
  troubled: >-
    [{% for each in nodes if trigger.get('id') == 'penumbra_tick' and states[each.problem] is not none
                             and (not chosen_problems or each.problem in chosen_problems) %}
      {% set sensor, limit_s = states[each.problem], 60 * problem_minutes %}
      {% set until = as_timestamp(trigger.now) // 10 * 10 - limit_s %}
      {% set changed, updated = as_timestamp(sensor.last_changed), as_timestamp(sensor.last_updated) %}
      {% if sensor.state != 'off' and until - 10 < changed <= until
            or sensor.state == 'on' and updated - changed >= limit_s and until - 10 < updated <= until %}
        {{ each }},
      {% endif %}
    {% endfor %}]
  # The node that this run is about. Those that ring take turns at the ticks.
  node: >-
    {% set id, found = trigger.get('id') or '', namespace(nodes=[]) %}
    {% for each in nodes %}
      {% if id in ['penumbra_state', 'penumbra_event'] and each.device == device_id(trigger.entity_id)
            or id in ['penumbra_each', 'penumbra_outage'] and each.alert == trigger.event.data.alert_sensor
            or id == 'penumbra_answer'
               and (trigger.event.data.get('action', '') | lower).startswith(each.root | lower ~ '/')
            or id == 'penumbra_tick' and state_attr(each.alert, 'waiting')
            or id in ['penumbra_start', 'penumbra_push'] or not id.startswith('penumbra_') %}
        {% set found.nodes = found.nodes + [each] %}
      {% endif %}
    {% endfor %}
    {% set turn = as_timestamp(trigger.now) | int // 10 if id == 'penumbra_tick' else 0 %}
    {{ found.nodes[turn % found.nodes | count] if found.nodes else {} }}
  alert_sensor: "{{ node.get('alert', 'binary_sensor.none') }}"
  problem_sensor: "{{ node.get('problem', 'binary_sensor.none') }}"
  device: "{{ node.get('device', 'none') }}"
  root: "{{ node.get('root', 'none') }}"
  # Lists the incidents that have been announced, with a ! after one that has been answered.
  # Then come the times at which the ringing began (@) and last rang (~).
  memory: "{{ device_entities(device) | select('match', 'text[.]') | first | default('text.none') }}"
  updates: [acknowledged, closed, someone_seen, resident_all_right]
  last_run: "{{ as_timestamp(this.attributes.get('last_triggered'), 0) }}"
  # An entity that comes back from `unavailable` shows its last event again.
  event: >-
    {% set before, after = trigger.get('from_state'), trigger.get('to_state') %}
    {{ dict(after.attributes) | to_json | from_json
       if trigger.get('id') == 'penumbra_event' and before and after
          and 'unavailable' not in [before.state, after.state]
          and before.attributes.get('id') != after.attributes.get('id')
       else {} }}
  outage: >-
    {% set id, before, after = trigger.get('id'), trigger.get('from_state'), trigger.get('to_state') %}
    {% if id == 'penumbra_outage' %} {{ trigger.event.data.outage }}
    {% elif id == 'penumbra_state' and before and after and after.state == 'unavailable'
            and before.attributes.get('waiting') %}
      {{ {'waiting': before.attributes.waiting, 'answers': [],
          'began': as_timestamp(before.last_changed), 'rang': last_run} }}
    {% else %} {} {% endif %}
  news: >-
    {% set id = trigger.get('id') %}
    {% if troubled %} troubled
    {% elif id is none or not node %} nothing
    {% elif not id.startswith('penumbra_') %} button
    {% elif id in ['penumbra_each', 'penumbra_push', 'penumbra_outage']
            and trigger.event.data.automation != this.entity_id %} nothing
    {% elif id == 'penumbra_each' %} {{ trigger.event.data.news }}
    {% elif outage %} outage
    {% elif id == 'penumbra_event' %} {{ event.get('event_type', 'nothing') }}
    {% else %} {{ id[9:] }} {% endif %}
  began: &began >-
    {% set kept = states(memory).split() | select('match', '@') | first | default('') %}
    {{ outage.began if outage else kept[1:] | int(as_timestamp(states[alert_sensor].last_changed, 0) if node else 0) }}
  rang: &rang >-
    {% set kept = states(memory).split() | select('match', '~') | first | default('') %}
    {{ outage.rang if outage else kept[1:] | int(last_run) }}
  # A repeat is due. Android takes 500 pushes a day, alarms included; this pace uses at most 260.
  due: &due >-
    {% set ringing_s, quiet_s = as_timestamp(now()) - began, (as_timestamp(now()) - rang) | abs %}
    {% set least_s = 5 if ringing_s < 300 else 30 if ringing_s < 1800 else 300 if ringing_s < 7200 else 600 %}
    {{ quiet_s >= (least_s if news == 'reminder' else [least_s, 60 * repeat_minutes - 5] | max) }}

conditions:
  - >-
    {% set known, incident = states(memory).split(), event.get('incident', 'none') %}
    {% set waiting = (state_attr(alert_sensor, 'waiting') or []) | map(attribute='incident') | list %}
    {% if news == 'state' %} {{ waiting | reject('in', states(memory)) | list != [] }}
    {% elif news == 'tick' %}
      {{ due and waiting | map('regex_replace', '$', '!') | reject('in', known) | list != [] }}
    {% elif news == 'reminder' %} {{ incident in waiting and (due or incident ~ '!' in known) }}
    {% elif news in updates %}
      {{ incident in states(memory) or as_timestamp(now()) - last_run < 60 }}
    {% else %}
      {{ news in ['fall_confirmed', 'inactivity', 'help', 'test', 'problem', 'answer', 'button', 'push', 'outage',
                  'start', 'troubled'] }}
    {% endif %}

actions:
  - choose:
      - conditions: "{{ news == 'push' }}"
        sequence:
          - action: "notify.mobile_app_{{ device_attr(trigger.event.data.phone, 'name') | slugify }}"
            data: "{{ trigger.event.data.notification }}"
          - stop: Sent
      - conditions: "{{ news in ['start', 'troubled'] }}"
        sequence:
          - repeat:
              for_each: "{{ troubled or nodes }}"
              sequence:
                - event: penumbra_each
                  event_data:
                    automation: "{{ this.entity_id }}"
                    alert_sensor: "{{ repeat.item.alert }}"
                    news: "{{ 'problem' if troubled else 'state' }}"
          - stop: Handed on
      - conditions: "{{ news == 'answer' }}"
        sequence:
          - variables:
              answer: "{{ (trigger.event.data.action | lower).split('/')[2:] }}"
              user: "{{ trigger.event.data.get('penumbra_user') or trigger.event.context.user_id or '' }}"
          # The runs that ring without the broker keep an acknowledgement until it is back.
          - condition: "{{ answer[0] != 'acknowledge' or not is_state(alert_sensor, 'unavailable') }}"
          - action: mqtt.publish
            continue_on_error: true
            data:
              topic: "{{ root }}/command"
              qos: 1
              payload: >-
                {% set command = {'command': answer[0], 'incident': answer[1], 'learn': 'learn' in answer} %}
                {% set name = states.person | selectattr('attributes.user_id', 'eq', user)
                              | map(attribute='name') | first | default('') %}
                {{ (dict(command, by=name[:100]) if name else command) | tojson }}
          - condition: "{{ states(memory) != 'unavailable' }}"
          # This stops the ringing even if the node cannot be reached. Its next reminder undoes it.
          - variables:
              answered: "{{ answer[1] }}"
          - sequence: &mark_as_answered
              - action: text.set_value
                target:
                  entity_id: "{{ memory }}"
                data:
                  value: >-
                    {% set known = states(memory).split() %}
                    {% set others = known | select('match', 'i-') | reject('in', answered ~ '!') | list %}
                    {{ (([answered ~ '!'] + others)[:11] + known | select('match', '[@~]') | list) | join(' ') }}
              - wait_template: "{{ answered ~ '!' in states(memory) }}"
                timeout: 3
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
      - conditions: "{{ news == 'state' and not has_value(memory) and as_timestamp(now()) - last_run < 86400 }}"
        sequence:
          - wait_template: "{{ has_value(memory) }}"
            timeout: 3
      - conditions: >-
          {{ news == 'acknowledged' and event.incident in states(memory).split()
             and event.incident not in (state_attr(alert_sensor, 'waiting') or []) | map(attribute='incident') }}
        sequence:
          - variables:
              answered: "{{ event.incident }}"
          - sequence: *mark_as_answered
  - condition: "{{ news != 'answer' }}"

  # These may have changed while this run waited its turn.
  - variables:
      began: *began
      rang: *rang
  - variables:
      due: *due
      place: "{{ device_attr(device, 'name_by_user') or device_attr(device, 'name') }}"
      thumbnail: "{{ device_entities(device) | select('match', 'image[.]') | first | default('') }}"
      loud: "{{ news not in updates + ['problem'] }}"
      waiting: "{{ outage.waiting if outage else state_attr(alert_sensor, 'waiting') or [] }}"
      unanswered: >-
        {% set answered = outage.answers | map(attribute='action') | join | lower if outage
                          else states(memory).split() | select('search', '!') | join %}
        {{ waiting | rejectattr('incident', 'in', answered) | list }}
      # Whether the phones are ringing already, so that the contacts who have been reached stay so.
      ongoing: "{{ news == 'outage' or waiting | selectattr('incident', 'in', states(memory).split()) | list != [] }}"
      repeating: "{{ news in ['tick', 'reminder', 'outage'] }}"
      subjects: >-
        {% if news == 'state' %} {{ waiting | rejectattr('incident', 'in', states(memory)) | list }}
        {% elif news == 'reminder' and event.incident ~ '!' in states(memory) %}
          {{ waiting | selectattr('incident', 'eq', event.incident) | list }}
        {# One push repeats them all. By kind, a fall comes first. #}
        {% elif repeating %}
          {{ (unanswered | sort(attribute='kind'))[:1] if due and not (outage and has_value(alert_sensor)) else [] }}
        {% elif news in updates %} {{ [event] if event.incident in states(memory) else [] }}
        {% elif news in ['fall_confirmed', 'inactivity', 'help'] %}
          {{ [] if event.incident in states(memory)
             else [dict(event, kind=news.split('_')[0], since=event.time)] }}
        {% else %} {{ [dict(kind=news, since=event.get('time'), time_trusted=event.get('time_trusted'))] }}
        {% endif %}
      gone: >-
        [{% for phone in phones + second_phones + third_phones
            if not device_attr(phone, 'name') or device_attr(phone, 'disabled_by') %} "{{ phone }}", {% endfor %}]
      groups: >-
        {{ [phones | reject('in', gone) | list, second_phones | reject('in', gone) | list,
            third_phones | reject('in', gone) | list] | select | list }}
      # How many of the groups had been reached at the last ring, and how many are now.
      reached: >-
        {% set start = ([began] + waiting | map(attribute='since') | map('as_timestamp', began) | list) | min
                       if outage else began %}
        {% set step_s = 60 * escalate_minutes %}
        {% if news in updates + ['test', 'button'] %} [0, 3]
        {% elif news == 'problem' or not ongoing %} [0, 1]
        {% else %}
          {{ [1 + ([rang - start, 0] | max / step_s) | int if repeating else 0,
              1 + ([as_timestamp(now()) - start, 0] | max / step_s) | int] }}
        {% endif %}
      contacts: "{{ groups[:reached[1]] | sum(start=[]) | unique | list }}"
      newcomers: "{{ contacts | reject('in', groups[:reached[0]] | sum(start=[])) | list }}"
      time: "{{ as_timestamp(now()) | int }}"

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
              {% set zone, reason = subject.get('zone') or subject.get('not_back_to'), subject.get('reason') %}
              {# A test keeps this equal to the table in penumbra/contract/situations.py. #}
              {% set briefs = {
                "fall": "Somebody has fallen and has not got up. They were seen on the floor.",
                "on_floor": "Somebody is on the floor and has not got up. No fall was seen.",
                "possible_fall": "Somebody may have fallen. The camera cannot tell whether they are on the floor.",
                "maybe_on_floor": "Somebody may be on the floor, and has not been seen to get up.",
                "help": "Somebody has called for help.",
                "behind_door": "Somebody went through a door and has not come back.",
                "not_back": "Somebody left their bed in the night and has not come back.",
                "still": "Somebody in the room has not been up and moving for too long.",
                "in_bed_too_long": "Somebody has been resting for too long.",
                "not_up": "Somebody has not got up at the usual time.",
                "unseen": "Nobody has been seen in the home for too long."
              } %}
              {% set by, note = subject.get('by'), subject.get('note') %}
              {% if news == 'acknowledged' %} {{ by or 'Somebody' }} has acknowledged the alert.
              {% elif news == 'resident_all_right' %}
                They pressed "I am all right". The alert is still open: please check before you close it.
              {% elif news == 'closed' and reason == 'recovered' %} They are up and moving again.
              {% elif news == 'closed' %}
                Marked as {{ 'a false alarm' if reason == 'false_alarm' else 'resolved' }}{{ ' by ' ~ by if by else '' }}.
              {% elif news == 'someone_seen' %}
                Somebody has been seen {{ 'in the room' if subject.where == 'here' else 'in another room' }}.
                It may be a visitor, so the alert stays open.
              {% elif news == 'test' %} This is a test. A real alert would sound like this.
              {% elif news == 'button' %}
                Somebody has called for help. The node cannot be reached, so this will not ring again.
              {% elif dark %} The room is dark, so a fall cannot be seen.
              {% elif news == 'problem' and not has_value(problem_sensor) %}
                The node is offline, and falls are not reported.
              {% elif news == 'problem' %}
                {% set blind, faults = state_attr(problem_sensor, 'blind'), state_attr(problem_sensor, 'faults') %}
                {% set cause, remedy = state_attr(problem_sensor, 'blind_cause'), state_attr(problem_sensor, 'blind_remedy') %}
                {{ 'The camera cannot be relied on (%s), so a fall may be missed.' % (cause or blind) if blind else '' }}
                {{ remedy ~ '.' if remedy else '' }}
                {% for fault in state_attr(problem_sensor, 'fault_details') or [] %} {{ fault.reason }} {{ fault.remedy }}
                {% else %} {{ 'The node has a fault: %s.' % faults | join(', ') if faults else '' }}
                {% endfor %}
              {% else %} {{ briefs.get(subject.get('situation'), 'Somebody may need help.') }}
                {{ 'The place is "%s".' % zone if zone else '' }}
              {% endif %}
              {% if note %} Their note: "{{ note }}" {% endif %}
              {% if repeating %} This is a reminder. {% endif %}
              {% set minutes = ((time - as_timestamp(subject.get('since'), time)) / 60) | int %}
              {% if loud and minutes >= 2 %}
                It was raised {{ '%d h ' % (minutes // 60) if minutes >= 60 else '' }}{{ minutes % 60 }} min ago
                {{- '' if subject.time_trusted else ", by the node's clock, which may be wrong" }}.
              {% endif %}
              {% if repeating and unanswered | count > 1 %} {{ unanswered | count }} alerts wait for an answer. {% endif %}
              {% if outage %} The MQTT broker is down, so there is no news from the room. {% endif %}
              {% if gone and loud %} A contact's phone is no longer registered, and was not rung. {% endif %}
            choices: >-
              {% set offers = [] if not incident or news == 'closed'
                 else [('resolve', '', 'They are all right')] if news in updates
                 else [('acknowledge', '', 'Acknowledge'), ('false_alarm', '', 'False alarm')]
                      + [('false_alarm', '/learn', 'False alarm, and learn')] * (subject.kind == 'fall' or 'evidence' in subject) %}
              [{% for command, extra, title in offers %}
                {{ {'action': root ~ '/' ~ command ~ '/' ~ incident ~ extra, 'title': title} }},
              {% endfor %}]
            # `channel` and `importance` are Android's, and `push` is iOS's. A tag may have 64 bytes.
            pushes: >-
              {% set aside = news in ['someone_seen', 'resident_all_right'] %}
              {% set tag = 'penumbra/' ~ (incident or news ~ '/' ~ device) ~ ('/aside' if aside else '') %}
              {% set title = (subject.get('title', 'Needs help') ~ ': ' if loud and incident else '') ~ place %}
              {% set common = {'tag': tag, 'ttl': 0, 'priority': 'high', 'actions': choices} %}
              {% set ringing = {'channel': 'alarm_stream', 'importance': 'high',
                                'push': {'interruption-level': 'critical',
                                         'sound': {'name': 'default', 'critical': 1, 'volume': 1.0}}} %}
              {% set silent = {'channel': 'Penumbra, silent', 'importance': 'low',
                               'push': {'interruption-level': 'passive', 'sound': 'none'}} %}
              [{% for phone in contacts %}
                {% set data = dict(common, **(ringing if loud else silent if dark or phone not in groups[0] else {})) %}
                {# An iPhone never replaces a critical notification, but can clear the latest. #}
                {% if incident and not loud and not aside and device_attr(phone, 'manufacturer') == 'Apple' %}
                  {{ [phone, {'message': 'clear_notification', 'data': {'tag': tag}}] }},
                  {% set data = dict(data, tag=tag ~ '/outcome') %}
                {% endif %}
                {{ [phone, {'title': title, 'message': words.split() | join(' '), 'data': data}] }},
              {% endfor %}
              {# Both apps fetch a picture before they sound, so it follows on its own. #}
              {% for phone in newcomers if loud and news not in ['button', 'outage'] %}
                {{ [phone, {'title': title, 'message': 'What the node saw.',
                            'data': dict(silent, tag=tag ~ '/picture', image='/api/image_proxy/' ~ thumbnail)}] }},
              {% endfor %}]
        - repeat:
            for_each: "{{ pushes }}"
            sequence:
              - event: penumbra_push
                event_data:
                  automation: "{{ this.entity_id }}"
                  phone: "{{ repeat.item[0] }}"
                  notification: "{{ repeat.item[1] }}"

  - variables:
      rung: "{{ subjects | map(attribute='incident', default='') | select | list if loud else [] }}"
  - choose:
      - conditions: "{{ news == 'outage' and not has_value(alert_sensor) and states[alert_sensor] is not none }}"
        sequence:
          # Briefly, since other runs wait meanwhile.
          - wait_for_trigger:
              - trigger: event
                event_type: mobile_app_notification_action
              - trigger: state
                entity_id: !input alert_sensor
                to: ["on", "off"]
            timeout: "{{ 0 if rung else 5 }}"
          - event: penumbra_outage
            event_data:
              alert_sensor: "{{ alert_sensor }}"
              automation: "{{ this.entity_id }}"
              outage: >-
                {% set heard = wait.trigger.get('event') if wait.trigger else none %}
                {% set action = heard.data.get('action', '') if heard else '' %}
                {% set answers = [{'action': action, 'penumbra_user': heard.context.user_id}]
                                 if (action | lower).split('/')[:2] | join('/') in nodes | map(attribute='root') | map('lower')
                                 else [] %}
                {{ dict(outage, rang=time if rung else outage.rang, answers=(outage.answers + answers)[-16:]) }}
      # The broker is back. Answers that were given meanwhile go to the node, once that is back too.
      - conditions: "{{ news == 'outage' and outage.answers != [] }}"
        sequence:
          - repeat:
              for_each: "{{ outage.answers }}"
              sequence:
                - variables:
                    answered: "{{ (repeat.item.action | lower).split('/')[3] }}"
                - sequence: *mark_as_answered
          - delay: 5
          - repeat:
              for_each: "{{ outage.answers }}"
              sequence:
                - event: mobile_app_notification_action
                  event_data:
                    action: "{{ repeat.item.action }}"
                    penumbra_user: "{{ repeat.item.penumbra_user }}"
      - conditions: "{{ news != 'outage' and rung != [] }}"
        sequence:
          - variables:
              remembered: >-
                {% set others = states(memory).split() | select('match', 'i-')
                                | reject('in', rung | join('! ') ~ '!') | list %}
                {{ (rung + others)[:11] | join(' ') }} @{{ began | int if ongoing else time }} ~{{ time }}
          - action: text.set_value
            target:
              entity_id: "{{ memory }}"
            data:
              value: "{{ remembered }}"
          - wait_template: "{{ states(memory) == remembered }}"
            timeout: 3
