import { PROTOCOLS } from '../../../wire/formats.ts';
import type { AdapterHost } from '../../adapter.ts';
import type { HttpConfig } from '../config.ts';
import { agUiThread } from './ag-ui.ts';
import type { Thread } from './thread.ts';
import { useChatThread } from './use-chat.ts';

export function openThread({ format = 'openai', model }: HttpConfig, host: AdapterHost): Thread {
  if (format === 'ai_sdk') return useChatThread(host);
  if (format === 'ag_ui') return agUiThread(host);
  return { request: () => PROTOCOLS[format].request?.({ model, messages: host.messages() }) };
}
