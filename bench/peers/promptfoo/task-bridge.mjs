// promptfoo's simulated user only talks to promptfoo's hosted task API. This loopback stand-in speaks that protocol,
// { task: "tau", instructions, history } -> { result, tokenUsage }, forwards to MODEL_URL and passes faults through.
import http from 'node:http';
import { json, text } from 'node:stream/consumers';

const agent = new http.Agent({ keepAlive: true });
const server = http.createServer({ keepAliveTimeout: 60_000 }, async (req, res) => {
  const task = await json(req).catch(() => null);
  if (task?.task !== 'tau') return res.writeHead(404).end();
  const messages = [{ role: 'system', content: task.instructions }, ...task.history];
  http
    .request(`${process.env.MODEL_URL}/v1/chat/completions`, { method: 'POST', agent }, async (reply) => {
      let body = await text(reply);
      try {
        const {
          choices: [{ message }],
          usage,
        } = JSON.parse(body);
        const tokenUsage = {
          prompt: usage.prompt_tokens,
          completion: usage.completion_tokens,
          total: usage.total_tokens,
        };
        body = JSON.stringify({ result: message.content, tokenUsage });
      } catch {
        /* errors and truncated bodies go through unchanged */
      }
      const retry = reply.headers['retry-after'];
      res
        .writeHead(reply.statusCode, { 'content-type': 'application/json', ...(retry && { 'retry-after': retry }) })
        .end(body);
    })
    .on('error', () => res.socket?.resetAndDestroy())
    .end(JSON.stringify({ model: 'gpt-4o-mini', messages }));
});
server.listen(0, '127.0.0.1', () => console.log(`http://127.0.0.1:${server.address().port}`));
