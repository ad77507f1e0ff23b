import { asFields, type Fields } from '../../wire/fields.ts';
import { fromAiSdkResult, type Part, partialAnswerIn } from '../ai-sdk-result.ts';
import type { AiSdkResult, AnswerObject } from '../answer.ts';
import { approves, denialOf, type HeldCall, withApprovalRequest } from '../approval.ts';
import type { FrameworkSession, Send } from './framework.ts';

interface Agent {
  generate(options: object): Promise<AiSdkResult & { content: Fields[]; response: { messages: unknown[] } }>;
}

export async function open(agent: Agent, { host }: FrameworkSession): Promise<Send> {
  const messages: unknown[] = host.messages();
  let requests: Fields[] = [];
  return async (message) => {
    const approved = requests.length > 0 && approves(message, host, requests.map(toHeldCall));
    const reason = approved ? undefined : denialOf(message);
    const content = requests.map(({ approvalId }) => ({
      type: 'tool-approval-response',
      approvalId,
      approved,
      reason,
    }));
    messages.push(content.length > 0 ? { role: 'tool', content } : { role: 'user', content: message });
    // A run that throws gives no steps.
    const parts: Part[] = [];
    const onStepFinish = (step: { content: Part[] }): unknown => parts.push(...step.content);
    host.setPartialAnswer(() => partialAnswerIn(parts));
    const result = await agent.generate({ messages: [...messages], abortSignal: host.signal, onStepFinish });
    messages.push(...result.response.messages);
    requests = result.content.filter(({ type }) => type === 'tool-approval-request');
    const answer = (await fromAiSdkResult(result, host.setPartialAnswer)) as AnswerObject;
    return { ...answer, text: withApprovalRequest(answer.text, requests.map(toHeldCall)) };
  };
}

function toHeldCall({ toolCall }: Fields): HeldCall {
  return { name: String(asFields(toolCall).toolName), args: asFields(toolCall).input };
}
