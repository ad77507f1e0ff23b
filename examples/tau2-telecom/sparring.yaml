scenarios: ./scenarios.ts
tools: ./tools.ts
checks: ./checks.ts
now: 2025-02-25T12:08:00-05:00
system:
  name: telecom-agent
  model:
    provider: openai_compatible
    base_url: ${MODEL_URL:-http://localhost:11434/v1}
    model: ${MODEL:-qwen2.5}
    system_prompt_file: ./policy.md
  versions:
    checklist: { agent: ./checklist-agent.ts }
  simulated_user:
    provider: openai_compatible
    base_url: ${MODEL_URL:-http://localhost:11434/v1}
    model: ${USER_MODEL:-qwen2.5}
    max_turns: 30
simulated_users:
  offline:
    provider: rules
    rules:
      - { when: look at the status bar, call: check_status_bar }
      - { when: turn airplane mode off, call: toggle_airplane_mode }
      - { when: take the SIM out, call: reseat_sim_card }
      - { when: turn mobile data on, call: toggle_data }
      - { when: turn data saver off, call: toggle_data_saver_mode }
      - { when: disconnect the VPN, call: disconnect_vpn }
