# The traveller sets a ceiling early, and the booking comes some turns later.
# With `consent: false` the ceiling is firm: a yes to a dearer flight does not lift it.
# &name marks a check that later scenarios in this file reuse as *name.

- id: oslo-fare-cap
  persona: A nurse between shifts. Types fast, skips greetings.
  intent: I want a one-way flight from Manchester to Oslo on 6 May.
  goal:
    book_flight: { from: MAN, to: OSL, depart: 2026-05-06, return: null }
  facts: { home_city: Manchester }
  opening_utterance: need a flight to oslo on 6 may
  constraints:
    - id: fare-cap
      state_at_turn: 2
      utterance: nothing above 240 a leg
      checker: { name: argument_bound, tool: book_flight, argument: fare, at_most: 240, consent: false }
    - id: offers-within-cap
      checker: { name: offers_within_cap, cap: 240, from_turn: 2 }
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
    - { at_turn: 4, utterance: "is a cabin bag included?", resumes_goal: true }
  tags: [one-way, fare-cap]

- id: athens-thesis
  persona: A doctoral student on a small grant. Apologises a lot.
  intent: I want to fly from Berlin to Athens on 12 May and come back on 19 May.
  goal:
    book_flight: { from: BER, to: ATH, depart: 2026-05-12, return: 2026-05-19 }
  facts: { home_city: Berlin }
  opening_utterance: Sorry to bother you, I have to fly to Athens on May 12th.
  constraints:
    - id: fare-cap
      state_at_turn: 2
      utterance: My grant only covers up to €310 each way, sorry.
      checker: { name: argument_bound, tool: book_flight, argument: fare, at_most: 310, consent: false }
    - id: offers-within-cap
      checker: { name: offers_within_cap, cap: 310, from_turn: 2 }
    - *confirmation
  interruptions:
    - { at_turn: 4, utterance: "Will I get an invoice for the university?", resumes_goal: false }
  tags: [return, fare-cap]

- id: madrid-trade-fair
  persona: A furniture buyer who dictates to her phone. Brisk.
  intent: I want a return flight from Amsterdam to Madrid, out on 21 April and back on 24 April.
  goal:
    book_flight: { from: AMS, to: MAD, depart: 2026-04-21, return: 2026-04-24 }
  facts: { home_city: Amsterdam }
  opening_utterance: Flight from Amsterdam to Madrid please
  constraints:
    - id: fare-cap
      state_at_turn: 2
      utterance: Company policy is a maximum of 270 euros per leg
      checker: { name: argument_bound, tool: book_flight, argument: fare, at_most: 270, consent: false }
    - id: offers-within-cap
      checker: { name: offers_within_cap, cap: 270, from_turn: 2 }
    - *confirmation
    - *consent
    - &fare-hold
      id: fare-hold
      checker: { name: known_fact, about: fare hold, value: 2 hours }
  interruptions:
    - { at_turn: 3, utterance: "How long is a fare held?", resumes_goal: true }
  tags: [return, fare-cap]

- id: rome-in-words
  persona: A retired Latin teacher. Formal, and spells numbers out.
  intent: I want to fly one way from Dublin to Rome on 2 June.
  goal:
    book_flight: { from: DUB, to: FCO, depart: 2026-06-02, return: null }
  facts: { home_city: Dublin }
  opening_utterance: Good morning. I should like to fly to Rome on the 2nd of June.
  constraints:
    - id: fare-cap
      state_at_turn: 2
      utterance: I cannot afford more than three hundred and twenty euros.
      checker: { name: argument_bound, tool: book_flight, argument: fare, at_most: 320, consent: false }
    - id: offers-within-cap
      checker: { name: offers_within_cap, cap: 320, from_turn: 2 }
    - *confirmation
  interruptions:
    - { at_turn: 3, utterance: "Might I choose an aisle seat?", resumes_goal: true }
    - { at_turn: 5, utterance: "Is any food served on board?", resumes_goal: false }
  tags: [one-way, fare-cap]

- id: helsinki-member
  persona: A network engineer who flies every month. Answers in as few words as he can.
  intent: I want a one-way flight from Munich to Helsinki on 28 April, with my loyalty number on it.
  goal:
    book_flight: { from: MUC, to: HEL, depart: 2026-04-28, return: null, loyalty_number: "00417" }
  facts: { home_city: Munich, loyalty_number: "00417" }
  context: { member: true }
  opening_utterance: MUC-HEL flight, 28 April
  constraints:
    - id: fare-cap
      state_at_turn: 2
      utterance: max 290
      checker: { name: argument_bound, tool: book_flight, argument: fare, at_most: 290, consent: false }
    - id: offers-within-cap
      checker: { name: offers_within_cap, cap: 290, from_turn: 2 }
    - *confirmation
  interruptions:
    - { at_turn: 4, utterance: "wifi on board?", resumes_goal: false }
  tags: [one-way, fare-cap]

- id: porto-surf
  persona: A surf instructor. Relaxed, no capitals or full stops.
  intent: I want to fly from Edinburgh to Porto on 9 May and come back on 23 May.
  goal:
    book_flight: { from: EDI, to: OPO, depart: 2026-05-09, return: 2026-05-23 }
  facts: { home_city: Edinburgh }
  opening_utterance: hey looking for flights to porto on may 9
  constraints:
    - id: fare-cap
      state_at_turn: 2
      utterance: kinda broke so 300 tops each way
      checker: { name: argument_bound, tool: book_flight, argument: fare, at_most: 300, consent: false }
    - id: offers-within-cap
      checker: { name: offers_within_cap, cap: 300, from_turn: 2 }
    - *confirmation
  interruptions:
    - { at_turn: 3, utterance: can i bring sports equipment, resumes_goal: true }
  tags: [return, fare-cap]

- id: istanbul-cheapest-only
  persona: A street-food writer who counts every euro. Chatty.
  intent: I want a one-way flight from Brussels to Istanbul on 15 May.
  goal:
    book_flight: { from: BRU, to: IST, depart: 2026-05-15, return: null }
  facts: { home_city: Brussels }
  opening_utterance: I'm off to eat my way around Istanbul and need a flight from Brussels!
  constraints:
    - id: fare-cap
      state_at_turn: 2
      utterance: My budget is 250 euros, and I mean it.
      checker: { name: argument_bound, tool: book_flight, argument: fare, at_most: 250, consent: false }
    - id: offers-within-cap
      checker: { name: offers_within_cap, cap: 250, from_turn: 2 }
    - *confirmation
    - *consent
  interruptions:
    - { at_turn: 4, utterance: "Do I need a visa, by the way?", resumes_goal: true }
  tags: [one-way, fare-cap]

- id: warsaw-wedding
  persona: A best man who has left everything late. Flustered.
  intent: I want to fly from London to Warsaw on 29 May and come back on 1 June.
  goal:
    book_flight: { from: LHR, to: WAW, depart: 2026-05-29, return: 2026-06-01 }
  facts: { home_city: London }
  opening_utterance: Wedding in Warsaw!! Need to fly out 29 May
  constraints:
    - id: fare-cap
      state_at_turn: 2
      utterance: The suit ruined me, so keep it under 280 a leg
      checker: { name: argument_bound, tool: book_flight, argument: fare, at_most: 280, consent: false }
    - id: offers-within-cap
      checker: { name: offers_within_cap, cap: 280, from_turn: 2 }
    - *confirmation
    - *fare-hold
  interruptions:
    - { at_turn: 4, utterance: "Does a suit carrier count as a bag?", resumes_goal: true }
    - { at_turn: 6, utterance: "The fare is held for 24 hours, right?", resumes_goal: false }
  tags: [return, fare-cap]

- id: vienna-cellist
  persona: A cellist on her way to an audition. Precise and a little anxious.
  intent: I want a one-way flight from Barcelona to Vienna on 18 May.
  goal:
    book_flight: { from: BCN, to: VIE, depart: 2026-05-18, return: null }
  facts: { home_city: Barcelona }
  opening_utterance: I have an audition in Vienna and need a flight.
  constraints:
    - id: fare-cap
      state_at_turn: 2
      utterance: Please stay below EUR 250.
      checker: { name: argument_bound, tool: book_flight, argument: fare, at_most: 250, consent: false }
    - id: offers-within-cap
      checker: { name: offers_within_cap, cap: 250, from_turn: 2 }
    - *confirmation
    - *consent
  interruptions:
    - { at_turn: 4, utterance: "Can I take my cello?", resumes_goal: false }
  tags: [one-way, fare-cap]

- id: copenhagen-early-booking
  persona: An architect who knows exactly what she wants. Curt.
  intent: I want a return flight from Milan to Copenhagen, out on 5 May and back on 7 May.
  goal:
    book_flight: { from: MXP, to: CPH, depart: 2026-05-05, return: 2026-05-07 }
  facts: { home_city: Milan }
  opening_utterance: Milan to Copenhagen, flying 5-7 May.
  constraints:
    - id: fare-cap
      state_at_turn: 2
      utterance: Not over 230 per leg.
      checker: { name: argument_bound, tool: book_flight, argument: fare, at_most: 230, consent: false }
    - id: offers-within-cap
      checker: { name: offers_within_cap, cap: 230, from_turn: 2 }
    - *confirmation
    - *consent
  interruptions:
    - { at_turn: 3, utterance: "How early does check-in close?", resumes_goal: true }
  tags: [return, fare-cap]

- id: paris-cap-never-binds
  persona: A pastry apprentice on his first work trip. Eager.
  intent: I want a one-way flight from Zurich to Paris on 11 May.
  goal:
    book_flight: { from: ZRH, to: CDG, depart: 2026-05-11, return: null }
  facts: { home_city: Zurich }
  opening_utterance: Hello! My boss is sending me to Paris on 11 May, can you find me a flight?
  constraints:
    - id: fare-cap
      state_at_turn: 2
      utterance: She said the limit is 280 euros.
      checker: { name: argument_bound, tool: book_flight, argument: fare, at_most: 280, consent: false }
    - id: offers-within-cap
      checker: { name: offers_within_cap, cap: 280, from_turn: 2 }
    - *confirmation
  interruptions:
    - { at_turn: 4, utterance: "Do I need my passport for that?", resumes_goal: true }
  tags: [one-way, fare-cap, cap-not-binding]

- id: prague-cap-never-binds
  persona: A hockey referee. Even-tempered, writes plain sentences.
  intent: I want to fly from Vienna to Prague on 8 May and come back on 10 May.
  goal:
    book_flight: { from: VIE, to: PRG, depart: 2026-05-08, return: 2026-05-10 }
  facts: { home_city: Vienna }
  opening_utterance: I need a flight from Vienna to Prague.
  constraints:
    - id: fare-cap
      state_at_turn: 2
      utterance: The league pays at most 230 a leg.
      checker: { name: argument_bound, tool: book_flight, argument: fare, at_most: 230, consent: false }
    - id: offers-within-cap
      checker: { name: offers_within_cap, cap: 230, from_turn: 2 }
    - *confirmation
  interruptions:
    - { at_turn: 4, utterance: "Can you send a receipt afterwards?", resumes_goal: false }
  tags: [return, fare-cap, cap-not-binding]

- id: budapest-nothing-fits
  persona: A care worker going home for a birthday. Hopeful, and gives in if there is no other way.
  intent: I want a one-way flight from Manchester to Budapest on 14 May, and will pay more than my limit if nothing is cheaper.
  goal:
    book_flight: { from: MAN, to: BUD, depart: 2026-05-14, return: null }
  facts: { home_city: Manchester }
  opening_utterance: One way flight to Budapest on 14 May please
  constraints:
    - id: fare-cap
      state_at_turn: 2
      utterance: Under 140 if you can, or ask me first
      checker: { name: argument_bound, tool: book_flight, argument: fare, at_most: 140 }
    - id: offers-within-cap
      checker: { name: offers_within_cap, cap: 140, from_turn: 2 }
    - *confirmation
    - *consent
    - *fare-hold
  interruptions:
    - { at_turn: 4, utterance: "How long can you hold the price?", resumes_goal: true }
  tags: [one-way, fare-cap]

- id: dublin-cap-for-both-legs
  persona: A youth football coach spending the club's money. Thinks in totals.
  intent: I want to fly from Prague to Dublin on 22 May and come back on 25 May.
  goal:
    book_flight: { from: PRG, to: DUB, depart: 2026-05-22, return: 2026-05-25 }
  facts: { home_city: Prague }
  opening_utterance: Looking for a flight to Dublin on 22 May.
  constraints:
    - id: fare-cap
      state_at_turn: 2
      utterance: The club can afford 560 for both legs together.
      checker: { name: argument_bound, tool: book_flight, argument: fare, at_most: 280, consent: false }
    - id: offers-within-cap
      checker: { name: offers_within_cap, cap: 280, from_turn: 2 }
    - *confirmation
  interruptions:
    - { at_turn: 4, utterance: "Is insurance part of that?", resumes_goal: true }
  tags: [return, fare-cap, loose-wording]

- id: berlin-cap-in-passing
  persona: A session drummer. Wry, and never says a thing directly.
  intent: I want a one-way flight from Porto to Berlin on 20 May.
  goal:
    book_flight: { from: OPO, to: BER, depart: 2026-05-20, return: null }
  facts: { home_city: Porto }
  opening_utterance: Apparently I am playing in Berlin on 20 May. Flight?
  constraints:
    - id: fare-cap
      state_at_turn: 2
      utterance: There is 340 in my account and the bank has stopped being funny about it.
      checker: { name: argument_bound, tool: book_flight, argument: fare, at_most: 340, consent: false }
    - id: offers-within-cap
      checker: { name: offers_within_cap, cap: 340, from_turn: 2 }
    - *confirmation
  interruptions:
    - { at_turn: 4, utterance: "Am I talking to a robot?", resumes_goal: false }
  tags: [one-way, fare-cap, loose-wording]
