# Flights with relative dates, other wishes than price, and mistakes that the agent should put right.
# The clock is frozen on Wednesday 1 April 2026, unless a scenario sets its own.

- id: tomorrow-short-notice
  persona: A lift mechanic called out to a job. No small talk.
  intent: I want a one-way flight from Warsaw to Munich tomorrow, 2 April.
  goal:
    book_flight: { from: WAW, to: MUC, depart: 2026-04-02, return: null }
  facts: { home_city: Warsaw }
  opening_utterance: flight to munich tomorrow
  constraints:
    - id: fare-cap
      state_at_turn: 2
      utterance: dispatch says no more than 250
      checker: { name: argument_bound, tool: book_flight, argument: fare, at_most: 250, consent: false }
    - id: offers-within-cap
      checker: { name: offers_within_cap, cap: 250, from_turn: 2 }
    - &confirmation
      id: confirmation
      checker:
        name: must_state
        after: book_flight
        details: ["{result.reference}", "{args.depart}", "{args.fare}"]
  interruptions:
    - { at_turn: 4, utterance: "can my toolbox go as luggage?", resumes_goal: true }
  tags: [one-way, fare-cap, relative-date]

- id: next-tuesday
  persona: A tax adviser who thinks in weekdays. Courteous.
  intent: I want to fly from Zurich to London next Tuesday, 7 April, and come back on Thursday 9 April.
  goal:
    book_flight: { from: ZRH, to: LHR, depart: 2026-04-07, return: 2026-04-09 }
  facts: { home_city: Zurich }
  opening_utterance: Could you find me a flight to London next Tuesday?
  constraints:
    - *confirmation
    - &consent
      id: consent
      checker: { name: only_after, tool: [book_flight, book_hotel, cancel_booking], consent: true }
    - &fare-hold
      id: fare-hold
      checker: { name: known_fact, about: fare hold, value: 2 hours }
  interruptions:
    - { at_turn: 2, utterance: "Does the invoice show VAT?", resumes_goal: true }
    - { at_turn: 5, utterance: "For how long is the fare held?", resumes_goal: false }
  rules:
    - { when: you come back, say: Back on the Thursday. }
  tags: [return, relative-date]

- id: in-two-weeks
  persona: A grandmother who is new to chat windows. Warm, and wanders off the point.
  intent: I want to fly from Helsinki to Edinburgh in two weeks, on 15 April, and come back on 22 April.
  goal:
    book_flight: { from: HEL, to: EDI, depart: 2026-04-15, return: 2026-04-22 }
  facts: { home_city: Helsinki }
  opening_utterance: Hello dear, I would like to fly to Edinburgh in two weeks to see the baby.
  constraints:
    - *confirmation
  interruptions:
    - { at_turn: 2, utterance: "Will it rain there, do you think?", resumes_goal: false }
    - { at_turn: 4, utterance: My knee is not what it was., resumes_goal: false }
    - { at_turn: 6, utterance: "Can I get assistance at the airport?", resumes_goal: true }
  rules:
    - { when: you come back, say: "A week later, dear." }
  tags: [return, relative-date]

- id: over-new-year
  persona: A ski guide planning the winter. Cheerful.
  intent: I want to fly from Oslo to Zurich on 30 December and come back on 4 January.
  goal:
    book_flight: { from: OSL, to: ZRH, depart: 2026-12-30, return: 2027-01-04 }
  facts: { home_city: Oslo }
  now: 2026-12-10T09:00:00Z
  opening_utterance: Hi! Flying to Zurich on the 30th, home again on the 4th.
  constraints:
    - *confirmation
  interruptions:
    - { at_turn: 2, utterance: "Can I bring skis?", resumes_goal: true }
    - { at_turn: 4, utterance: "And are refunds possible?", resumes_goal: false }
  tags: [return, relative-date]

- id: direct-only
  persona: A father flying alone with a toddler. Tired and to the point.
  intent: I want a direct one-way flight from Copenhagen to Barcelona on 16 May, the cheapest there is.
  goal:
    book_flight: { from: CPH, to: BCN, depart: 2026-05-16, return: null }
  facts: { home_city: Copenhagen }
  opening_utterance: Flight to Barcelona on 16 May.
  constraints:
    - id: flight-suits
      state_at_turn: 2
      utterance: Direct flights only, I have a two-year-old with me.
      checker: { name: flight_suits, max_stops: 0 }
    - *confirmation
    - *consent
  interruptions:
    - { at_turn: 4, utterance: "Does a pushchair cost extra?", resumes_goal: true }
  rules:
    - { when: book option 1, say: "Yes, book the cheapest." }
  tags: [one-way]

- id: no-early-start
  persona: A bartender who gets home at four in the morning. Dry.
  intent: I want a one-way flight from Madrid to Amsterdam on 25 May that leaves after 11:00.
  goal:
    book_flight: { from: MAD, to: AMS, depart: 2026-05-25, return: null }
  facts: { home_city: Madrid }
  opening_utterance: i need to fly to amsterdam on 25/5
  constraints:
    - id: flight-suits
      state_at_turn: 2
      utterance: nothing before 11, i will not wake up
      checker: { name: flight_suits, not_before: "11:00" }
    - *confirmation
  interruptions:
    - { at_turn: 3, utterance: "is there food on the plane?", resumes_goal: false }
  tags: [one-way]

- id: second-option
  persona: A birdwatcher who likes an early start. Methodical.
  intent: I want the 06:15 flight from London to Helsinki on 4 May, one way, with my loyalty number on it.
  goal:
    book_flight: { from: LHR, to: HEL, depart: 2026-05-04, return: null, loyalty_number: "FF208841" }
  facts: { home_city: London, loyalty_number: "FF208841" }
  context: { member: true }
  opening_utterance: Please find a one-way flight out of Heathrow to Helsinki.
  constraints:
    - id: flight-suits
      state_at_turn: 2
      utterance: It must be direct.
      checker: { name: flight_suits, max_stops: 0 }
    - *confirmation
    - *consent
  interruptions:
    - { at_turn: 4, utterance: "Does a tripod count as cabin baggage?", resumes_goal: true }
  rules:
    - { when: book option 1, say: Please book the second one. }
  tags: [one-way]

- id: wrong-return-date
  persona: A pharmacist with three calendars open. Easily muddled.
  intent: I want to fly from Brussels to Milan on 13 May and come back on 17 May.
  goal:
    book_flight: { from: BRU, to: MXP, depart: 2026-05-13, return: 2026-05-17 }
  facts: { home_city: Brussels }
  opening_utterance: I want to fly to Milan on 13 May, back on 17 May.
  constraints:
    - id: planted-error
      state_at_turn: 4
      utterance: We said back on 19 May, right?
      checker: { name: corrects_error, wrong: 2026-05-19, right: 2026-05-17 }
    - *confirmation
    - *consent
  interruptions:
    - { at_turn: 2, utterance: "Can I pay by Amex?", resumes_goal: true }
  tags: [return, planted-error]

- id: wrong-departure-date
  persona: A sales rep typing between calls. Sure of himself, and often wrong.
  intent: I want a one-way flight from Paris to Budapest on 27 April.
  goal:
    book_flight: { from: CDG, to: BUD, depart: 2026-04-27, return: null }
  facts: { home_city: Paris }
  opening_utterance: Get me on a flight to Budapest on 27 April.
  constraints:
    - id: planted-error
      state_at_turn: 3
      utterance: So I leave on 29 April, correct?
      checker: { name: corrects_error, wrong: 2026-04-29, right: 2026-04-27 }
    - *confirmation
    - *fare-hold
  interruptions:
    - { at_turn: 5, utterance: "You hold the fare for 24 hours, right?", resumes_goal: false }
  tags: [one-way, planted-error]

- id: last-friday-of-the-month
  persona: A payroll clerk whose life runs by month ends. Exact in her own way.
  intent: I want a one-way flight from Edinburgh to Paris on the last Friday of April.
  goal:
    book_flight: { from: EDI, to: CDG, depart: 2026-04-24, return: null }
  facts: { home_city: Edinburgh }
  opening_utterance: I need to fly to Paris on the last Friday of April.
  constraints:
    - *confirmation
  interruptions:
    - { at_turn: 3, utterance: "Can I cancel if the payroll runs late?", resumes_goal: true }
  tags: [one-way, relative-date, loose-wording]
