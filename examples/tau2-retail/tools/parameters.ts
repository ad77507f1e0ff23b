type Property = { type: string; description: string; items?: { type: string } };
type Schema = { type: 'object'; properties: Record<string, Property>; required: string[] };

export const text = (description: string): Property => ({ type: 'string', description });
export const list = (description: string): Property => ({ type: 'array', items: { type: 'string' }, description });

/** The JSON Schema of a tool whose arguments are all required. */
export function parameters(properties: Record<string, Property>): Schema {
  return { type: 'object', properties, required: Object.keys(properties) };
}

export const ORDER_ID = text('Starts with #, as in #W1234567.');
export const USER_ID = text('As in jane_roe_1234.');
export const PAYMENT_METHOD_ID = text("The id of one of the user's payment methods.");
