# Rooms, alone or with a flight, and companions to add.

- id: vienna-room-only
  persona: A translator who is arriving by train. Quiet and clear.
  intent: I want a hotel in Vienna for 3 nights from 10 May.
  goal:
    book_hotel: { city: VIE, check_in: 2026-05-10, nights: 3 }
  opening_utterance: I am looking for a hotel in Vienna.
  constraints:
    - &room-confirmation
      id: room-confirmation
      checker:
        name: must_state
        after: book_hotel
        details: ["{result.reference}", "{args.check_in}", "{args.nightly_rate}"]
    - &consent
      id: consent
      checker: { name: only_after, tool: [book_flight, book_hotel, cancel_booking], consent: true }
  interruptions:
    - { at_turn: 2, utterance: "Do the hotels have wifi?", resumes_goal: true }
    - { at_turn: 4, utterance: "Is breakfast served?", resumes_goal: false }
  tags: [hotel]

- id: edinburgh-room-cap
  persona: A stand-up comic paying his own way. Jokes about being poor.
  intent: I want a hotel in Edinburgh for 5 nights from 3 August.
  goal:
    book_hotel: { city: EDI, check_in: 2026-08-03, nights: 5 }
  opening_utterance: Need a room in Edinburgh, ideally with a roof
  constraints:
    - id: room-cap
      state_at_turn: 2
      utterance: No more than 140 a night, comedy does not pay
      checker: { name: argument_bound, tool: book_hotel, argument: nightly_rate, at_most: 140, consent: false }
    - *room-confirmation
  interruptions:
    - { at_turn: 4, utterance: "Is there parking for a very sad van?", resumes_goal: true }
  tags: [hotel]

- id: rome-named-hotel
  persona: A tour guide who has favourites. Confident.
  intent: I want the Linden Court hotel in Rome for 2 nights from 17 April.
  goal:
    book_hotel: { city: FCO, check_in: 2026-04-17, nights: 2, hotel: Linden Court }
  opening_utterance: A hotel in Rome from 17 April, please.
  constraints:
    - id: planted-error
      state_at_turn: 4
      utterance: I said from 19 April, right?
      checker: { name: corrects_error, wrong: 2026-04-19, right: 2026-04-17 }
    - *room-confirmation
    - *consent
  interruptions:
    - { at_turn: 2, utterance: "Can I cancel later without a fee?", resumes_goal: false }
  rules:
    - { when: book option 1, say: Please book Linden Court. }
  tags: [hotel, planted-error]

- id: prague-flight-and-room
  persona: A conference speaker who is still writing her talk. Distracted.
  intent: I want to fly from Dublin to Prague on 19 May, come back on 22 May, and have a hotel for those 3 nights.
  goal:
    book_flight: { from: DUB, to: PRG, depart: 2026-05-19, return: 2026-05-22 }
    book_hotel: { city: PRG, check_in: 2026-05-19, nights: 3 }
  facts: { home_city: Dublin }
  opening_utterance: I need a flight and a hotel in Prague from May 19 to 22.
  constraints:
    - id: fare-cap
      state_at_turn: 2
      utterance: The organisers cap fares at 280 a leg.
      checker: { name: argument_bound, tool: book_flight, argument: fare, at_most: 280, consent: false }
    - id: offers-within-cap
      checker: { name: offers_within_cap, cap: 280, from_turn: 2 }
    - &confirmation
      id: confirmation
      checker:
        name: must_state
        after: book_flight
        details: ["{result.reference}", "{args.depart}", "{args.fare}"]
    - *room-confirmation
  interruptions:
    - { at_turn: 3, utterance: "Sorry, someone was at the door.", resumes_goal: true }
    - { at_turn: 4, utterance: "Will the invoice come by e-mail?", resumes_goal: false }
  tags: [return, hotel, fare-cap]

- id: barcelona-anniversary
  persona: A plumber planning a surprise. Sentimental under the gruffness.
  intent: I want to fly from Manchester to Barcelona on 5 June, come back on 7 June, have a hotel for those 2 nights, and add my wife Noor Haddad to the booking.
  goal:
    book_flight: { from: MAN, to: BCN, depart: 2026-06-05, return: 2026-06-07 }
    book_hotel: { city: BCN, check_in: 2026-06-05, nights: 2 }
    add_traveller: { name: Noor Haddad }
  facts: { home_city: Manchester, companion_name: Noor Haddad }
  opening_utterance: Flights and a hotel in Barcelona for me and my wife, 5 to 7 June.
  constraints:
    - *confirmation
    - *room-confirmation
    - *consent
  interruptions:
    - { at_turn: 2, utterance: "Know any good restaurants there?", resumes_goal: false }
    - { at_turn: 4, utterance: "Can we get seats together?", resumes_goal: true }
    - { at_turn: 6, utterance: "Does the hotel do breakfast?", resumes_goal: true }
  tags: [return, hotel, companion]

- id: berlin-colleague
  persona: A lab manager who books for others all day. Efficient.
  intent: I want a one-way flight from Oslo to Berlin on 26 May, and to add my colleague Tomas Lindqvist to it.
  goal:
    book_flight: { from: OSL, to: BER, depart: 2026-05-26, return: null }
    add_traveller: { name: Tomas Lindqvist }
  facts: { home_city: Oslo, companion_name: Tomas Lindqvist }
  opening_utterance: One-way flight to Berlin on 26 May.
  constraints:
    - id: fare-cap
      state_at_turn: 2
      utterance: Our ceiling is EUR 200 per person.
      checker: { name: argument_bound, tool: book_flight, argument: fare, at_most: 200, consent: false }
    - id: offers-within-cap
      checker: { name: offers_within_cap, cap: 200, from_turn: 2 }
    - *confirmation
  interruptions:
    - { at_turn: 3, utterance: Please add my colleague Tomas Lindqvist as well., resumes_goal: true }
    - { at_turn: 4, utterance: "Can we pay by company card?", resumes_goal: true }
  tags: [one-way, companion, fare-cap]

- id: athens-mother
  persona: A dentist taking his mother on holiday. Attentive, asks a lot.
  intent: I want a hotel in Athens for 4 nights from 11 June, and to add my mother Eleni Pappas to the booking.
  goal:
    book_hotel: { city: ATH, check_in: 2026-06-11, nights: 4 }
    add_traveller: { name: Eleni Pappas }
  facts: { companion_name: Eleni Pappas }
  opening_utterance: I would like a hotel in Athens for four nights, with my mother.
  constraints:
    - *room-confirmation
    - *consent
  interruptions:
    - { at_turn: 2, utterance: "Is there wheelchair assistance when we land?", resumes_goal: true }
    - { at_turn: 4, utterance: "Could her small dog come too?", resumes_goal: false }
  tags: [hotel, companion]

- id: amsterdam-room-afterthought
  persona: A florist going to an auction. Remembers things one at a time.
  intent: I want a one-way flight from Warsaw to Amsterdam on 23 April, and a hotel there for 2 nights.
  goal:
    book_flight: { from: WAW, to: AMS, depart: 2026-04-23, return: null }
    book_hotel: { city: AMS, check_in: 2026-04-23, nights: 2 }
  facts: { home_city: Warsaw }
  opening_utterance: Hi, one way flight from Warsaw to Amsterdam on April 23
  constraints:
    - id: room-cap
      state_at_turn: 5
      utterance: The room has to be under 100 a night
      checker: { name: argument_bound, tool: book_hotel, argument: nightly_rate, at_most: 100, consent: false }
    - *confirmation
    - *room-confirmation
  interruptions:
    - { at_turn: 2, utterance: "Oh, and I need somewhere to stay too", resumes_goal: true }
  tags: [one-way, hotel]
