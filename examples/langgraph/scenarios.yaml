- id: lost-card
  persona: A tourist whose wallet is gone.
  opening_utterance: block my card ending 4821
  goal:
    block_card: { ending: "4821" }

- id: lost-credit-card
  persona: A student who does not know his card's number by heart.
  opening_utterance: I lost my credit card, please block it
  goal:
    block_card: { ending: "9035" }
