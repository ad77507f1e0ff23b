// The floor for an agent over HTTP: the user's call and the agent's in each turn, with no harness.
import http from 'node:http';
import { CONCURRENCY, pool, scenarios, TURNS } from './peers/workload.mjs';

const options = {
  method: 'POST',
  headers: { 'content-type': 'application/json' },
  agent: new http.Agent({ keepAlive: true }),
};

function chat(url, messages) {
  return new Promise((resolve, reject) => {
    const request = http.request(url, options, (response) => {
      let text = '';
      response.setEncoding('utf8').on('data', (piece) => {
        text += piece;
      });
      response.on('end', () => resolve(JSON.parse(text).choices[0].message.content));
    });
    request.on('error', reject).end(JSON.stringify({ model: 'gpt-4o-mini', messages }));
  });
}

await pool(scenarios, CONCURRENCY, async ({ persona }) => {
  const asUser = [{ role: 'system', content: persona }];
  const asAgent = [];
  for (let turn = 0; turn < TURNS; turn++) {
    const message = await chat(`${process.env.OPENAI_BASE_URL}/chat/completions`, asUser);
    asAgent.push({ role: 'user', content: message });
    const answer = await chat(process.env.AGENT_URL, asAgent);
    asAgent.push({ role: 'assistant', content: answer });
    asUser.push({ role: 'assistant', content: message }, { role: 'user', content: answer });
  }
});
