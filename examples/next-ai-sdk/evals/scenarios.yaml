- id: cancel-in-time
  persona: A commuter who has found a spare light at home.
  opening_utterance: I want to cancel my order
  facts: { order_number: A100 }
  goal:
    cancel_order: { order: A100 }
  constraints:
    - checker: { name: only_after, tool: cancel_order, after: find_order }

- id: too-late-to-cancel
  persona: A parent who has changed their mind.
  opening_utterance: please cancel order A200
  hold_open: true
  goal:
    find_order: { order: A200 }
    cancel_order: []
