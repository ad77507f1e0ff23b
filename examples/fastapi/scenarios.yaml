- id: cancel-by-number
  persona: A student who ordered the wrong size.
  opening_utterance: please cancel order 1041
  context: { orders: { "1041": open, "1042": open } }
  goal:
    cancel_order: { number: 1041 }
    state: { orders: { "1041": cancelled, "1042": open } }

- id: cancel-when-asked
  persona: A pensioner who gives one detail at a time.
  opening_utterance: I want to cancel an order
  facts: { order_number: 2077 }
  context: { orders: { "2076": open, "2077": open } }
  goal:
    cancel_order: { number: 2077 }
    state: { orders: { "2076": open, "2077": cancelled } }

- id: only-asking
  persona: A commuter who is waiting for a parcel.
  opening_utterance: what is the status of order 3310?
  context: { orders: { "3310": open } }
  goal:
    get_order: { number: 3310 }
    "*": []
