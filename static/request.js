// Requests to this site. A failure throws a RequestError whose message can be shown to the person as it is.

export class RequestError extends Error {
  constructor(message, status = 0) {
    super(message);
    this.status = status; // 0 when the server was not reached
  }
}

export function get(address, options = {}) {
  return request(address, options);
}

/** Send an object as JSON, or FormData as it is. */
export function post(address, data = {}, options = {}) {
  const headers = { "X-CSRFToken": document.querySelector("meta[name=csrf-token]").content };
  if (data instanceof FormData) return request(address, { method: "POST", headers, body: data, ...options });
  headers["Content-Type"] = "application/json";
  return request(address, { method: "POST", headers, body: JSON.stringify(data), ...options });
}

async function request(address, options) {
  let response;
  try {
    response = await fetch(address, { ...options, headers: { Accept: "application/json", ...options.headers } });
  } catch (error) {
    if (error.name === "AbortError") throw error;
    throw new RequestError("The server cannot be reached. Check your connection and try again.");
  }
  const isJson = response.headers.get("Content-Type")?.startsWith("application/json");
  const answer = isJson ? await response.json() : null;
  if (response.ok) return answer;
  throw new RequestError(answer?.error ?? `The server answered with error ${response.status}.`, response.status);
}
