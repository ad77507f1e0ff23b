// Run: node node_modules/promptfoo/dist/src/entrypoint.js eval -c promptfooconfig.mjs [--no-table]
import { CONCURRENCY, CRITERION, JUDGE, scenarios, TURNS } from '../workload.mjs';

export default {
  prompts: ['You are a travel agent.'],
  providers: ['file://agent.mjs'],
  sharing: false,
  ...(CONCURRENCY && { evaluateOptions: { maxConcurrency: CONCURRENCY } }),
  defaultTest: {
    provider: { id: 'promptfoo:simulated-user', config: { maxTurns: TURNS } },
    assert: [
      { type: 'javascript', value: `output.split('Noted:').length === ${TURNS + 1}` },
      ...(JUDGE
        ? [
            {
              type: 'llm-rubric',
              value: CRITERION,
              provider: {
                id: 'openai:chat:gpt-4o-mini',
                config: {
                  response_format: {
                    type: 'json_schema',
                    json_schema: {
                      name: 'grade',
                      schema: {
                        type: 'object',
                        properties: {
                          reason: { type: 'string' },
                          pass: { type: 'boolean' },
                          score: { type: 'number' },
                        },
                      },
                    },
                  },
                },
              },
            },
          ]
        : []),
    ],
  },
  tests: scenarios.map(({ id, persona }) => ({ description: id, vars: { instructions: persona } })),
};
