import { asFields, asList, type Fields } from '../../wire/fields.ts';
import { fromAiSdkResult, type Part, partialAnswerIn } from '../ai-sdk-result.ts';
import type { AiSdkResult, AnswerObject } from '../answer.ts';
import { approves, denialOf, type HeldCall, withApprovalRequest } from '../approval.ts';
import { listener, type SdkToolEvent, watch } from './ai-sdk-watcher.ts';
import { CallWatcher, withWatched } from './call-watcher.ts';
import type { FrameworkSession, Send } from './framework.ts';

type ToolListener = (event: SdkToolEvent) => unknown;

interface Step {
  text: string;
  content: Part[];
  usage: unknown;
}

interface Agent {
  settings?: { experimental_onToolCallStart?: ToolListener; experimental_onToolCallFinish?: ToolListener };
  generate(options: object): Promise<AiSdkResult & { content: Fields[]; response: { messages: unknown[] } }>;
}

export async function open(agent: Agent, { host }: FrameworkSession): Promise<Send> {
  watch();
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
    // A run that throws gives no steps, and an approved call runs before the first.
    const steps: Step[] = [];
    const watcher = CallWatcher.open();
    host.setPartialAnswer(() => {
      const { text, toolCalls } = partialAnswerIn(steps.flatMap(({ content }) => content));
      return { text, toolCalls: withWatched(toolCalls, watcher.calls), usage: steps.map(({ usage }) => usage) };
    });
    const result = await agent.generate({
      messages: [...messages],
      abortSignal: host.signal,
      onStepFinish: (step: Step) => steps.push(step),
      ...toolListeners(agent),
    });
    messages.push(...result.response.messages);
    requests = result.content.filter(({ type }) => type === 'tool-approval-request');
    const answer = (await fromAiSdkResult(result, host.setPartialAnswer)) as AnswerObject;
    const toolCalls = withWatched(asList(answer.toolCalls).map(asFields), watcher.calls);
    // An app streams an agent's answer, so its user reads the text of every step.
    const text = (result.steps as Step[]).flatMap((step) => step.text || []).join('\n\n');
    return {
      ...answer,
      toolCalls,
      text: withApprovalRequest(text, requests.map(toHeldCall)),
    } as unknown as AnswerObject;
  };
}

/** For versions without integrations. They take the place of the agent's own, so they call those too. */
function toolListeners({ settings }: Agent): Agent['settings'] {
  return {
    experimental_onToolCallStart(event) {
      listener.onToolCallStart(event);
      return settings?.experimental_onToolCallStart?.(event);
    },
    experimental_onToolCallFinish(event) {
      listener.onToolCallFinish(event);
      return settings?.experimental_onToolCallFinish?.(event);
    },
  };
}

function toHeldCall({ toolCall }: Fields): HeldCall {
  return { name: String(asFields(toolCall).toolName), args: asFields(toolCall).input };
}
