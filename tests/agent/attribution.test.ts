import { expect, test, vi } from 'vitest';
import { Attribution } from '../../src/agent/proxy/attribution.ts';
import { RequestOwner } from '../../src/agent/proxy/request-owner.ts';

class Owner extends RequestOwner {
  dispute = vi.fn();
}

const REFUND = ['I would like a refund for my kettle.', 'It is order 7.'];
const PARCEL = ['Where is the parcel with my lamp?', 'Order 9, I think.'];

test.each([
  ['each has its history', [REFUND, REFUND], PARCEL, false],
  ['one has only the last message', [REFUND, REFUND.slice(1)], PARCEL, true],
  ["one has the other's history", [REFUND, [PARCEL[0], REFUND[1]]], PARCEL, true],
  ['the other began alike', [REFUND, REFUND], [REFUND[0], PARCEL[1]], true],
])('a router and a specialist are asked while another turn is idle, and %s', async (_, requests, other, isInDoubt) => {
  const attribution = new Attribution(() => {});
  const turns = [REFUND, other].map((lines, at) => {
    const owner = new Owner(`id-${at}`, `s${at}`);
    attribution.add(owner);
    for (const line of lines) owner.noteMessage(line);
    return attribution.beginTurn(owner);
  });
  for (const [at, lines] of requests.entries()) {
    const tools = at === 0 ? '' : 'refund';
    const { owners, words } = attribution.claim({
      ids: [],
      tools,
      input: lines.map((text) => ({ kind: 'user', text })),
    });
    expect(owners).toEqual([turns[0].owner]);
    turns[0].noteRequest(tools, words, turns)(at > 0);
  }
  await Promise.all(turns.map((turn) => attribution.endTurn(turn)));
  expect(turns.map(({ owner }) => owner.dispute.mock.calls.length > 0)).toEqual([isInDoubt, isInDoubt]);
});
