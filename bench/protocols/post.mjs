import http from 'node:http';

const options = {
  method: 'POST',
  headers: { 'content-type': 'application/json' },
  agent: new http.Agent({ keepAlive: true }),
};

/** A bare request. Gives the response's text. */
export function post(url, body) {
  return new Promise((resolve, reject) => {
    const request = http.request(url, options, (response) => {
      let text = '';
      response.setEncoding('utf8').on('data', (piece) => {
        text += piece;
      });
      response.on('end', () => resolve(text));
    });
    request.on('error', reject).end(JSON.stringify(body));
  });
}

export async function chat(url, messages) {
  return JSON.parse(await post(url, { model: 'gpt-4o-mini', messages })).choices[0].message.content;
}
