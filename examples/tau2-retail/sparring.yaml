scenarios: ./scenarios.ts
tools: ./tools.ts
checks: ./checks.ts
system:
  name: reference
  agent: ./reference-agent.ts
  simulated_user:
    provider: rules
    max_turns: 30
