// A `command` agent that makes each call twice, through the proxy and past it, and answers with the median difference.
import { createInterface } from 'node:readline';
import { chat } from './post.mjs';

const CALLS = 300;

async function time(url, messages) {
  const start = performance.now();
  await chat(`${url}/chat/completions`, messages);
  return performance.now() - start;
}

for await (const line of createInterface({ input: process.stdin })) {
  const { conversation_id, message, options } = JSON.parse(line);
  const earlier = Array.from({ length: options.messages }, (_, index) => ({
    role: index % 2 ? 'assistant' : 'user',
    content: 'I would like to fly from Frankfurt to Lisbon on the 14th of April. '.repeat(7),
  }));
  const messages = [...earlier, { role: 'user', content: message }];
  const added = [];
  for (let call = 0; call < CALLS; call++) {
    added.push((await time(process.env.OPENAI_BASE_URL, messages)) - (await time(options.direct, messages)));
  }
  console.log(
    JSON.stringify({ conversation_id, text: `Added ${added.sort((a, b) => a - b)[CALLS / 2].toFixed(2)} ms` }),
  );
}
