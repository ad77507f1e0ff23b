scenarios: ./scenarios.ts
tools: ../tools.ts
checks: ../checks.ts
system:
  name: replay
  agent: ./agent.ts
  simulated_user:
    provider: rules # never asked: every line and every call is scripted
    rules: [{ when: ^$, call: check_status_bar }] # for a recording in which the user calls nothing
    stall_after: 100 # a recording is played to its end, however it repeats itself
