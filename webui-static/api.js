// Calls to the service. The browser holds only a session cookie, which no script can read.

export const BASE = "api/v1";

export class ApiError extends Error {
  /**
   * @param {string} message
   * @param {number} status 0 if the service did not answer
   */
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

/**
 * @param {number} status
 * @param {string} text
 */
function readReply(status, text) {
  let reply;
  try {
    reply = JSON.parse(text);
  } catch {
    throw new ApiError(status ? `The service answered with status ${status}.` : "The service does not answer.", status);
  }
  if (status === 401) window.dispatchEvent(new Event("signed-out"));
  if (status >= 400) throw new ApiError(`${reply.error[0].toUpperCase()}${reply.error.slice(1)}.`, status);
  return reply;
}

/** For Idempotency-Key: a request that is sent again with the same one makes nothing twice. */
export function newKey() {
  return window.crypto.getRandomValues(new Uint32Array(4)).join("-");
}

/**
 * XMLHttpRequest, since fetch cannot tell how much of an upload has gone.
 * @param {string} method
 * @param {string} path
 * @param {{body?: FormData | object, token?: string, key?: string, sent?: (share: number) => void}} [extras]
 * @returns {Promise<any>}
 */
export async function call(method, path, { body, token, key, sent } = {}) {
  const request = new XMLHttpRequest();
  request.open(method, BASE + path);
  if (token) request.setRequestHeader("Authorization", `Bearer ${encodeURIComponent(token)}`);
  if (key) request.setRequestHeader("Idempotency-Key", key);
  if (body && !(body instanceof FormData)) request.setRequestHeader("Content-Type", "application/json");
  if (sent) request.upload.addEventListener("progress", (event) => sent(event.loaded / event.total));
  await new Promise((resolve) => {
    request.addEventListener("loadend", resolve);
    request.send(!body || body instanceof FormData ? body : JSON.stringify(body));
  });
  return readReply(request.status, request.responseText);
}

/** @param {string} path */
export function get(path) {
  return call("GET", path);
}
