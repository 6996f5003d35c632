// Requests to the server. A failure becomes an Error whose message can be shown.

export function withQuery(path, fields = {}) {
  const query = new URLSearchParams(Object.entries(fields).filter(([, value]) => value));
  return query.size ? `${path}?${query}` : path;
}

export async function request(address, options) {
  const response = await fetch(address, options).catch(() => {
    throw new Error("evipath does not answer. Is “evipath serve” still running?");
  });
  if (response.ok) return response;
  const { detail } = await response.json().catch(() => ({}));
  throw new Error(typeof detail === "string" ? detail : `The request failed (${response.status}).`);
}

export async function get(name, fields) {
  return (await request(withQuery(`/app/${name}`, fields))).json();
}

export async function post(name, fields = {}) {
  const content = fields instanceof FormData
    ? { body: fields }
    : { body: JSON.stringify(fields), headers: { "Content-Type": "application/json" } };
  return (await request(`/app/${name}`, { method: "POST", ...content })).json();
}

export const pause = (milliseconds) => new Promise((done) => setTimeout(done, milliseconds));
