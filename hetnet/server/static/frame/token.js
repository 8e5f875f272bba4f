// Signing in. The server trades its token for a cookie, which scripts cannot read.

import { ask } from "./dialogs.js";

let signingIn = null;

/** Take the token out of the address that `hetnet serve` opened, and so out of the history. */
export async function signInByAddress() {
  // Pasting that address into an open tab changes only the hash.
  addEventListener("hashchange", (event) => {
    if (!location.hash.startsWith("#token=")) return;
    event.stopImmediatePropagation();
    location.reload();
  });
  const address = new URL(location);
  const inHash = /^#token=(.*)/.exec(address.hash)?.[1];
  const token = inHash ? decodeURIComponent(inHash) : address.searchParams.get("token");
  if (!token) return;
  address.searchParams.delete("token");
  if (inHash) address.hash = "";
  history.replaceState(null, "", address);
  await accepts(token);
}

/** All the requests that were refused meanwhile wait for one dialog. */
export function signIn() {
  return (signingIn ??= askUntilAccepted().finally(() => (signingIn = null)));
}

async function askUntilAccepted() {
  const question = { title: "This server needs its token", label: "Token", type: "password", length: 1000 };
  let help = "It is in the address that hetnet printed when it started. Paste the token, or that address.";
  for (;;) {
    const given = await ask({ ...question, help, action: "Sign in", optional: false });
    const inAddress = /^https?:.*[#?]token=([^&#]+)/.exec(given)?.[1];
    const accepted = await accepts(inAddress ? decodeURIComponent(inAddress) : given);
    if (accepted) return;
    help = accepted === null ? "The server did not answer. Try again." : "That is not the token. Try again.";
  }
}

/** A header holds only Latin-1, so the token goes as a Basic password. Null if no answer comes. */
function accepts(token) {
  const password = btoa(String.fromCodePoint(...new TextEncoder().encode(`:${token}`)));
  const options = { method: "POST", headers: { Authorization: `Basic ${password}` } };
  return fetch("api/sign-in", options).then(({ ok }) => ok, () => null);
}
