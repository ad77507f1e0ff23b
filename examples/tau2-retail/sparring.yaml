scenarios: ./scenarios.ts
tools: ./tools.ts
checks: ./checks.ts
system:
  name: retail-agent
  model:
    provider: openai_compatible
    base_url: ${MODEL_URL:-http://localhost:11434/v1}
    model: ${MODEL:-qwen2.5}
    system_prompt_file: ${TAU2_DATA}/retail/policy.md
  versions:
    reference: { agent: ./reference-agent.ts }
  simulated_user:
    provider: openai_compatible
    base_url: ${MODEL_URL:-http://localhost:11434/v1}
    model: ${USER_MODEL:-qwen2.5}
    max_turns: 30
simulated_users:
  offline: { provider: rules, max_turns: 30 }
