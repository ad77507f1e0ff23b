import type { Agent } from 'sparring';
import { POST } from '@/app/api/chat/route';

const agent: Agent = ({ messages, signal }) => {
  const body = { messages: messages.map(({ role, content: text }) => ({ role, parts: [{ type: 'text', text }] })) };
  return POST(new Request('http://localhost/api/chat', { method: 'POST', body: JSON.stringify(body), signal }));
};

export default agent;
