import { convertToModelMessages, stepCountIs, streamText, type UIMessage } from 'ai';
import { model } from '@/lib/model';
import { tools } from '@/lib/tools';

const system = `You work for a bicycle shop. Look an order up before you say anything about it.
Cancel an order only when the customer asks and it has not shipped. Answer in one or two sentences.`;

export async function POST(request: Request): Promise<Response> {
  const { messages }: { messages: UIMessage[] } = await request.json();
  const result = streamText({
    model,
    system,
    messages: await convertToModelMessages(messages),
    tools,
    stopWhen: stepCountIs(5),
    abortSignal: request.signal,
  });
  return result.toUIMessageStreamResponse();
}
