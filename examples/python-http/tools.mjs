export const state = { waiting: { Piranesi: 3 } };

export default {
  waiting_list: {
    description: 'How many people are waiting for a title.',
    parameters: { type: 'object', properties: { title: { type: 'string' } }, required: ['title'] },
    readOnly: true,
    apply: ({ waiting }, { title }) => ({ waiting: waiting[title] ?? 0 }),
  },
};
