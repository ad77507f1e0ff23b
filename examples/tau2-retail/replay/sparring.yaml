scenarios: ./scenarios.ts
tools: ../tools.ts
checks: ../checks.ts
system:
  name: replay
  agent: ./agent.ts
  simulated_user:
    provider: rules # never asked: every line is scripted
    stall_after: 100 # a recording is played to its end, however it repeats itself
