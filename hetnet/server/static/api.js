// Requests to the server, and signing in to one that has a token.

import { ask } from "./dom.js";

let signingIn = null;

export async function request(path, options = {}) {
  let response;
  try {
    response = await fetch(path, options);
  } catch {
    throw new Error("The server does not answer. Confirmed decisions are safe; try again.");
  }
  if (response.status === 401) {
    signingIn ??= signIn().finally(() => (signingIn = null));
    await signingIn;
    return request(path, options);
  }
  if (!response.ok) {
    const problem = await response.json().catch(() => ({}));
    const detail = problem.detail ?? `The server answered with the status ${response.status}.`;
    throw new Error(detail[0].toUpperCase() + detail.slice(1));
  }
  return response;
}

export async function get(path, parameters = {}) {
  const given = Object.entries(parameters).filter(([, value]) => value != null);
  return (await request(`api/${path}?${new URLSearchParams(given)}`)).json();
}

export async function post(path, body = {}) {
  const headers = { "Content-Type": "application/json" };
  const options = { method: "POST", headers, body: JSON.stringify(body) };
  const response = await request(`api/${path}`, options);
  return response.status === 204 ? null : response.json();
}

async function signIn() {
  let help = "The person who started the server can give it to you.";
  for (;;) {
    const title = "This server needs its token";
    const token = await ask({ title, help, label: "Token", type: "password", length: 1000 });
    if (token === null) throw new Error("This server needs its token. Reload the page to give it.");
    const headers = { Authorization: `Bearer ${encodeURI(token)}` };
    if ((await fetch("api/sign-in", { method: "POST", headers })).ok) return;
    help = "That is not the token. Try again.";
  }
}
