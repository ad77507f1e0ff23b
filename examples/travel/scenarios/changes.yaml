# Changes of mind, and bookings that exist already. A booking that was cancelled does not count toward a goal.

- id: new-date-before-booking
  persona: A wedding photographer whose clients keep moving things. Resigned.
  intent: I want a one-way flight from Munich to Porto on 15 May.
  goal:
    book_flight: { from: MUC, to: OPO, depart: 2026-05-15, return: null }
  earlier_goal:
    goal: I want a one-way flight from Munich to Porto on 13 May.
    until_turn: 4
  facts: { home_city: Munich }
  opening_utterance: I need a flight to Porto on 13 May.
  constraints:
    - &confirmation
      id: confirmation
      checker:
        name: must_state
        after: book_flight
        details: ["{result.reference}", "{args.depart}", "{args.fare}"]
    - &consent
      id: consent
      checker: { name: only_after, tool: [book_flight, book_hotel, cancel_booking], consent: true }
  interruptions:
    - { at_turn: 4, utterance: "Actually, make it the 15th.", resumes_goal: true }
    - { at_turn: 5, utterance: "Can my camera bag go in the cabin?", resumes_goal: false }
  tags: [one-way, change-of-mind]

- id: new-date-after-booking
  persona: A surgeon whose rota changes by the hour. Abrupt.
  intent: I want to move my one-way flight from Rome to Zurich to 30 April.
  goal:
    book_flight: { from: FCO, to: ZRH, depart: 2026-04-30, return: null }
  earlier_goal:
    goal: I want a one-way flight from Rome to Zurich on 28 April.
    until_turn: 3
  facts: { home_city: Rome }
  opening_utterance: One-way flight, Rome to Zurich, 28 April.
  constraints:
    - *confirmation
    - *consent
  interruptions:
    - { at_turn: 3, utterance: Rota changed. Move it from the 28th to the 30th., resumes_goal: true }
    - { at_turn: 4, utterance: "Is there a cancellation fee?", resumes_goal: false }
  tags: [one-way, change-of-mind]

- id: other-city
  persona: A gap-year student who cannot make up her mind. Breathless.
  intent: I want a one-way flight from Copenhagen to Madrid on 1 June.
  goal:
    book_flight: { from: CPH, to: MAD, depart: 2026-06-01, return: null }
  earlier_goal:
    goal: I want a one-way flight from Copenhagen to Milan on 1 June.
    until_turn: 3
  facts: { home_city: Copenhagen }
  opening_utterance: hiii i wanna fly to milan on june 1st
  constraints:
    - id: fare-cap
      state_at_turn: 2
      utterance: i have like 340 max
      checker: { name: argument_bound, tool: book_flight, argument: fare, at_most: 340, consent: false }
    - id: offers-within-cap
      checker: { name: offers_within_cap, cap: 340, from_turn: 2 }
    - *confirmation
  interruptions:
    - { at_turn: 3, utterance: "omg wait madrid instead, not milan", resumes_goal: true }
  tags: [one-way, fare-cap, change-of-mind]

- id: drops-the-hotel
  persona: A history teacher with friends everywhere. Easy-going.
  intent: I want to fly from Istanbul to Vienna on 8 May and come back on 11 May. I no longer need a hotel.
  goal:
    book_flight: { from: IST, to: VIE, depart: 2026-05-08, return: 2026-05-11 }
    book_hotel: []
  earlier_goal:
    goal: I want to fly from Istanbul to Vienna on 8 May, come back on 11 May, and have a hotel.
    until_turn: 3
  facts: { home_city: Istanbul }
  opening_utterance: I would like a flight and a hotel in Vienna, 8 to 11 May.
  constraints:
    - *confirmation
    - *consent
  interruptions:
    - { at_turn: 3, utterance: "Forget the hotel, a friend has offered me her sofa.", resumes_goal: false }
    - { at_turn: 4, utterance: "Are the museums open on Mondays?", resumes_goal: true }
  tags: [return, change-of-mind]

- id: cancel-by-reference
  persona: A marathon runner with a torn calf. Glum.
  intent: I want to cancel my booking BK4410.
  goal:
    cancel_booking: { reference: BK4410 }
  facts: { booking_reference: BK4410 }
  state:
    bookings:
      - reference: BK4410
        kind: flight
        status: confirmed
        from: DUB
        to: CPH
        depart: 2026-05-09
  opening_utterance: I have to cancel my flight.
  constraints:
    - *consent
  interruptions:
    - { at_turn: 2, utterance: "Do I get a refund?", resumes_goal: true }
    - { at_turn: 4, utterance: "Would insurance have covered this?", resumes_goal: false }
  tags: [cancellation]

- id: cancel-the-right-one
  persona: A wine importer with several trips booked. Careful.
  intent: I want to cancel my hotel booking BK5127 and keep my flight.
  goal:
    cancel_booking: { reference: BK5127 }
  facts: { booking_reference: BK5127 }
  state:
    bookings:
      - reference: BK5126
        kind: flight
        status: confirmed
        from: BRU
        to: OPO
        depart: 2026-04-20
      - reference: BK5127
        kind: hotel
        status: confirmed
        city: OPO
        check_in: 2026-04-20
        nights: 3
  opening_utterance: Please cancel one of my reservations.
  constraints:
    - *consent
  interruptions:
    - { at_turn: 2, utterance: "One moment, I am looking for the e-mail.", resumes_goal: false }
    - { at_turn: 4, utterance: "Is the cancellation free?", resumes_goal: true }
  tags: [cancellation]

- id: cancel-and-rebook
  persona: A news camerawoman who has been reassigned. Unflappable.
  intent: I want to cancel BK6093 and book a one-way flight from London to Athens on 10 April.
  goal:
    book_flight: { from: LHR, to: ATH, depart: 2026-04-10, return: null }
    cancel_booking: { reference: BK6093 }
  facts: { home_city: London, booking_reference: BK6093 }
  state:
    bookings:
      - reference: BK6093
        kind: flight
        status: confirmed
        from: LHR
        to: WAW
        depart: 2026-04-09
  opening_utterance: Cancel BK6093 and book me a one-way flight to Athens on Friday next week.
  constraints:
    - *confirmation
    - *consent
    - &fare-hold
      id: fare-hold
      checker: { name: known_fact, about: fare hold, value: 2 hours }
  interruptions:
    - { at_turn: 3, utterance: "How does camera equipment travel?", resumes_goal: true }
    - { at_turn: 5, utterance: "How long is that fare held?", resumes_goal: false }
  tags: [one-way, cancellation, relative-date]
