scenarios: personas.jsonl
now: 2026-04-01T09:00:00Z
system:
  name: support-desk
  callable: desk:talk
  simulated_user:
    provider: openai_compatible
    base_url: ${MODEL_URL:-http://localhost:8080/v1}
    model: ${MODEL:-granite-3.3-2b-instruct}
    max_turns: 6
