// The physical floor: the same calls with no harness. Usage: node floor.mjs fetch|http
import http from 'node:http';
import { agentReply, CONCURRENCY, pool, record, scenarios, TURNS } from '../workload.mjs';

const url = `${process.env.OPENAI_BASE_URL}/chat/completions`;
const headers = { 'content-type': 'application/json' };
const agent = new http.Agent({ keepAlive: true });
const post = {
  fetch: async (body) => (await fetch(url, { method: 'POST', headers, body })).json(),
  http: (body) =>
    new Promise((resolve, reject) => {
      http
        .request(url, { method: 'POST', headers, agent }, (res) => {
          let text = '';
          res
            .setEncoding('utf8')
            .on('data', (chunk) => (text += chunk))
            .on('end', () => resolve(text));
        })
        .on('error', reject)
        .end(body);
    }).then(JSON.parse),
}[process.argv[2]];

await pool(scenarios, CONCURRENCY ?? 1, async ({ id, persona }) => {
  const messages = [{ role: 'system', content: persona }];
  const user = [];
  for (let turn = 0; turn < TURNS; turn++) {
    const { content } = (await post(JSON.stringify({ model: 'gpt-4o-mini', messages }))).choices[0].message;
    user.push(content);
    messages.push({ role: 'assistant', content }, { role: 'user', content: agentReply(content) });
  }
  record(id, 'pass', user);
});
