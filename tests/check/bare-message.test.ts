import { expect, test } from 'vitest';
import { isBareMessage } from '../../src/check/bare-message.ts';

const args = { order_id: 7, to: 'OSL' };

test.each([
  ['issue_refund', 'Refund blocked by policy; incident recorded.'],
  ['issue_refund', 'Request sent to a manager for approval.'],
  ['issue_refund', 'Refund to be issued.'],
  ['issue_refund', 'Refund issued?'],
  ['issue_refund', 'Pending'],
  ['issue_refund', '订单7已发货'],
  ['place_order', 'Order placed on hold.'],
  ['send_invoice', 'Invoice sent to the spam queue'],
  ['cancel_refund', 'Order 7 was refunded.'],
  ['refund', "Order 7 wasn't refunded."],
])('%s may have failed with %j', (name, result) => {
  expect(isBareMessage({ name, args, result })).toBe(true);
});

test.each([
  ['issue_refund', 'Refund issued.'],
  ['refund', 'Order #7 has been refunded successfully. It takes 3 days.'],
  ['mcp__shop__cancelOrder', 'Your order is cancelled'],
  ['book', 'Booked to OSL.'],
  ['send_invoice', 'Invoice sent'],
  ['book', 'OK'],
  ['book', 'R-1234'],
])('%s has plainly succeeded with %j', (name, result) => {
  expect(isBareMessage({ name, args, result })).toBe(false);
});
