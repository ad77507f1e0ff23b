import { valueAt } from '../util/json-path.ts';
import { asFields, asList } from './fields.ts';
import { lastEvent, type Protocol } from './format.ts';
import { call, rawResult } from './items.ts';

export const agUi: Protocol = {
  isEvent: (kind) => /^(?:RUN_STARTED$|TEXT_MESSAGE_|TOOL_CALL_)/.test(kind),
  eventReader(items) {
    const fromOthers = new Set<unknown>();
    /** A chunk that gives no id continues the one before it. */
    let messageId: unknown = null;
    let callId: unknown;
    const answered = new Set<unknown>();
    return (kind, data) => {
      if (kind.startsWith('TEXT_MESSAGE_')) {
        messageId = data.messageId ?? messageId;
        if ((data.role ?? 'assistant') !== 'assistant') fromOthers.add(messageId);
        if (!fromOthers.has(messageId)) items.appendText(data.delta, messageId);
      } else if (kind === 'TOOL_CALL_RESULT') {
        items.add([rawResult(data.toolCallId, data.error || data.content, Boolean(data.error))]);
        answered.add(data.toolCallId);
      } else if (kind === 'MESSAGES_SNAPSHOT') {
        // A result's event has no place for an error, but the tool's message has. Earlier turns may use the same ids.
        const messages = asList(data.messages).map(asFields);
        for (const { toolCallId: id, error } of messages.slice(
          messages.findLastIndex(({ role }) => role === 'user') + 1,
        ))
          if (error && (answered.has(id) || items.hasCall(id))) items.add([rawResult(id, error, true)]);
      } else if (kind.startsWith('TOOL_CALL_')) {
        callId = data.toolCallId ?? callId;
        if (data.toolCallName && !items.hasCall(callId)) items.add([call(callId, data.toolCallName, {})]);
        items.appendArguments(data.delta, callId);
      } else if (kind === 'RUN_FINISHED') {
        for (const path of ['outcome.pendingToolCallIds', 'outcome.interrupts[*].toolCallId']) {
          for (const id of asList(valueAt(data, path))) items.markNotRun(id);
        }
      }
    };
  },
  ending: 'a RUN_FINISHED event',
  isFinished(events) {
    const last = lastEvent(events, /^(?:RUN|TEXT_MESSAGE|TOOL_CALL)_/);
    return last?.kind === 'RUN_FINISHED' && valueAt(last.data, 'outcome.type') !== 'cancelled';
  },
  brokeOff(events) {
    const last = lastEvent(events, /^(?:RUN_FINISHED|(?:TEXT_MESSAGE|TOOL_CALL)_(?:START|END))$/);
    return Boolean(last?.kind.endsWith('_START')) || valueAt(last?.data, 'outcome.type') === 'cancelled';
  },
};
