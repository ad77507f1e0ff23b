import { createOpenAICompatible } from '@ai-sdk/openai-compatible';

const { MODEL_URL = '', MODEL = '', MODEL_API_KEY } = process.env;

export const model = createOpenAICompatible({ name: 'shop', baseURL: MODEL_URL, apiKey: MODEL_API_KEY })(MODEL);
