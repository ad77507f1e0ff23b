// Oloproof asks its model after every answer whether the goal was met, and fails the case on anything but yes or no.
// This forwards every call to MODEL_URL, where it is delayed and counted, and turns the replies to that question into "no".
import http from 'node:http';
import { json, text } from 'node:stream/consumers';

const agent = new http.Agent({ keepAlive: true });
const server = http.createServer({ keepAliveTimeout: 60_000 }, async (request, response) => {
  const body = await text(request);
  http
    .request(`${process.env.MODEL_URL}${request.url}`, { method: 'POST', agent }, async (reply) => {
      const answer = await json(reply);
      if (reply.statusCode === 200 && /\byes\b/i.test(body)) answer.choices[0].message.content = 'no';
      response.writeHead(reply.statusCode, { 'content-type': 'application/json' }).end(JSON.stringify(answer));
    })
    .on('error', () => response.socket?.resetAndDestroy())
    .end(body);
});
server.listen(8798, '127.0.0.1', () => console.log('ready'));
