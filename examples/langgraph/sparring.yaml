scenarios: scenarios.yaml
system:
  name: card-desk
  agent: ./graph.mjs:graph
  read_only: [list_cards]
  simulated_user: { provider: rules, max_turns: 5 }
every_conversation:
  - checker: { name: only_after, tool: block_card, consent: true }
