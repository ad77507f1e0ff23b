async function desk(path, request) {
  const response = await fetch(process.env.DESK_URL + path, request);
  if (!response.ok) throw new Error(`${path} answered HTTP ${response.status}`);
  return response.json();
}

/** Every conversation gets a member of its own, so that none sees another's renewals. */
export async function setup({ context, signal }) {
  const { id } = await desk('/members', { method: 'POST', body: JSON.stringify({ loans: context.loans }), signal });
  return { context: { member: id } };
}

export function observe({ context, signal }) {
  return desk(`/members/${context.member}`, { signal });
}
