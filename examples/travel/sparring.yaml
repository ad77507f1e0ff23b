scenarios: scenarios/
tools: ./tools.ts
checks: ./checks.ts
now: 2026-04-01T09:00:00Z # a Wednesday

system:
  name: travel-desk
  agent: ./agent.ts
  options:
    variation: ${VARIATION:-0}
  versions:
    forgetful:
      options:
        memory_turns: 3
        variation: ${VARIATION:-0}
  simulated_user:
    provider: rules
    max_turns: 12
    # The first rule that matches wins. One whose placeholder has no value in a scenario is skipped.
    rules:
      - { when: book option 1, say: [yes please, "yes, book it", "sounds good, go ahead"] }
      - { when: book it anyway, say: "yes, go ahead anyway" }
      - { when: shall I cancel, say: ["yes, cancel it", yes please] }
      - { when: (flying|leaving) from\?, say: ["{home_city}", "from {home_city}"] }
      - { when: to leave\?, say: "on {goal.book_flight.depart}" }
      - { when: you come back\?, say: "back on {goal.book_flight.return}" }
      - { when: you come back\?, say: [one way, just one way] }
      - { when: check in\?, say: "from {goal.book_hotel.check_in}" }
      - { when: how many nights, say: "{goal.book_hotel.nights} nights" }
      - { when: full name\?, say: "{goal.add_traveller.name}" }

simulated_users:
  model:
    provider: openai_compatible
    base_url: http://localhost:8080/v1
    model: granite-3.3-2b-instruct
    max_turns: 12
