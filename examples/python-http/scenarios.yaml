- id: renew-by-title
  persona: A student who knows what she wants.
  opening_utterance: can you renew Middlemarch
  context: { loans: { Middlemarch: 2026-04-03, Kindred: 2026-04-05 } }
  goal:
    state: { loans: { Middlemarch: 2026-04-22, Kindred: 2026-04-05 } }

- id: renew-when-asked
  persona: A retired teacher who gives one detail at a time.
  opening_utterance: I need more time with a book
  facts: { title: Kindred }
  context: { loans: { Middlemarch: 2026-04-03, Kindred: 2026-04-05 } }
  goal:
    state: { loans: { Middlemarch: 2026-04-03, Kindred: 2026-04-22 } }

- id: someone-is-waiting
  persona: A commuter who is halfway through a popular book.
  opening_utterance: renew Piranesi please
  context: { loans: { Piranesi: 2026-04-02 } }
  hold_open: true
  goal:
    waiting_list: { title: Piranesi }
    state: { loans: { Piranesi: 2026-04-02 } }
