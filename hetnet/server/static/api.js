// Requests to the server. Every address is relative, so the page works under any path.

import { element } from "./dom.js";
import { sentence } from "./format.js";
import { signIn } from "./frame/token.js";
import { update } from "./store.js";

const RETRY_MS = 1000;
const PROBE_MS = 10000;
let reconnecting = null;

/** A request that failed. Its status is 0 if no answer came. */
export class Failure extends Error {
  constructor(status, problem = {}) {
    const cause = status ? `The server answered with the status ${status}.` : "The server did not answer.";
    super(sentence(problem.detail ?? cause));
    Object.assign(this, { status, problem });
  }
}

export function get(path, parameters = {}, options = {}) {
  const given = Object.entries(parameters).filter(([, value]) => value != null);
  const pairs = given.flatMap(([name, values]) => [values].flat().map((value) => [name, value]));
  return request(`api/${path}?${new URLSearchParams(pairs)}`, options).then(json);
}

/** With `repeat`, a request that got no answer is sent again when the server is back. */
export function post(path, body = {}, { repeat = false, method = "POST", headers } = {}) {
  const options = { method, headers: { "Content-Type": "application/json", ...headers }, body: JSON.stringify(body) };
  const send = () => request(`api/${path}`, options).then(json);
  return repeat ? untilAnswered(send) : send();
}

export async function untilAnswered(send) {
  for (;;) {
    try {
      return await send();
    } catch (error) {
      if (error.status !== 0) throw error;
      await reconnecting;
    }
  }
}

/** Like fetch, but it signs in where it must, and throws a Failure unless all went well. */
export async function request(path, options = {}, send = fetch) {
  const response = await send(path, options).catch(cutOff);
  if (response.ok) return response;
  if (response.status === 401) {
    await signIn();
    return request(path, options, send);
  }
  const problem = await response.json().catch(() => ({}));
  if (isGateway(response) && !problem.detail) cutOff();
  throw new Failure(response.status, problem);
}

/** Save an answer as a file. Unlike a link, this shows a refusal in the page. */
export async function download(path, options) {
  const response = await request(path, options);
  const disposition = response.headers.get("Content-Disposition") ?? "";
  const encoded = /filename\*=utf-8''([^;]+)/i.exec(disposition)?.[1];
  const name = encoded ? decodeURIComponent(encoded) : /filename="?([^";]+)/i.exec(disposition)?.[1];
  const href = URL.createObjectURL(await response.blob().catch(cutOff));
  element("a", { href, download: name ?? "" }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60000);
}

/** Makes a function that drops the answer, or the failure, of a request that a later one overtook. */
export function latestOnly() {
  let latest;
  return async (pending, use) => {
    latest = pending;
    const [{ status, value, reason }] = await Promise.allSettled([pending]);
    if (latest !== pending) return;
    if (status === "rejected") throw reason;
    return use(value);
  };
}

async function json(response) {
  const text = await response.text().catch(cutOff);
  return text ? JSON.parse(text) : null;
}

/** A reverse proxy answers so for a server that is down. */
const isGateway = ({ status }) => status >= 502 && status <= 504;

function cutOff(error) {
  if (error?.name === "AbortError") throw error;
  reconnecting ??= reconnect().finally(() => (reconnecting = null));
  throw new Failure(0);
}

async function reconnect() {
  update({ online: false });
  const answers = (response) => !isGateway(response);
  const probe = () => fetch("api/health", { signal: AbortSignal.timeout(PROBE_MS) }).then(answers, () => false);
  do await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
  while (!(await probe()));
  update({ online: true });
}
