scenarios: scenarios.yaml
hooks:
  setup: { command: python tests/orders.py seed }
  observe: { command: python tests/orders.py read }
  teardown: { command: python tests/orders.py remove }
system:
  name: order-desk
  start: python -m uvicorn app:app --port ${PORT:-8731}
  http:
    url: http://127.0.0.1:${PORT:-8731}/chat
    body: { session_id: "{conversation_id}", customer: "{conversation_id}", text: "{message}" }
  model_proxy: { base_url: "${MODEL_URL:-https://api.openai.com/v1}" }
  replay_model: true
  read_only: [get_order]
  simulated_user: { provider: rules, max_turns: 4 }
