// The host site's sign-in, as it reaches the page.

const fragment = () => new URLSearchParams(location.hash.slice(1));

/** It leaves the address bar and the history at once. */
function takeFromFragment() {
  const jwt = fragment().get("jwt");
  if (jwt !== null) history.replaceState(history.state, "", location.pathname + location.search);
  return jwt || null;
}

const fromFragment = takeFromFragment();

// A new fragment on the same address loads no new page by itself.
addEventListener("hashchange", () => fragment().has("jwt") && location.reload());

/**
 * The freshest JWT that the site has given, or null. This is the page's one source of them: it is
 * asked before the first `hello`, and again whenever the resume token has ended.
 * @returns {Promise<string | null>}
 */
export async function siteJwt() {
  return fromFragment;
}
