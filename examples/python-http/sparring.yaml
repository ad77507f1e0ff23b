scenarios: scenarios.yaml
tools: ./tools.mjs
hooks: ./hooks.mjs
now: 2026-04-01T09:00:00Z
system:
  name: renewal-desk
  http:
    open: { url: /threads, body: { member: "{context.member}" }, greeting: greeting }
    conversation_id: id
    url: ${DESK_URL}/threads/{conversation_id}
    headers: { X-Now: "{now}" }
    body: { text: "{message}", tools: "{mcp_url}" }
    reply: bubbles
  simulated_user:
    provider: rules
    rules:
      - { when: go ahead, say: yes please }
      - { when: which title, say: "{title}" }
      - { when: cannot renew, say: "ok, I will bring it back", leave: true }
