scenarios: scenarios.yaml
concurrency: 4 # each conversation has a browser
system:
  name: parcel-desk
  callable: ./widget.mjs:talk
  options: { page: ./page.html, browser: "${CHROMIUM_PATH:-}" }
  simulated_user: { provider: rules }
