import { openai } from '@ai-sdk/openai';

export default {
  defaultModel: { model: openai.chat('gpt-4o-mini') },
  headless: true,
  observability: { langwatch: 'disabled' },
};
