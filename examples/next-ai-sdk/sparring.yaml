scenarios: evals/scenarios.yaml
allow_live_writes: true # lib/orders.ts is a test backend
system:
  name: bicycle-shop
  agent: evals/agent.ts
  model_name: ${MODEL}
  simulated_user:
    provider: rules
    max_turns: 4
    rules:
      - { when: shipped, say: "ok, I will keep it", leave: true }
      - { when: "sure|confirm|like me to", say: yes please }
