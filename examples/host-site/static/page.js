const $ = (selector) => document.querySelector(selector);
const frame = $("iframe");
const credits = (hundredths) =>
  (hundredths / 100).toLocaleString([], { minimumFractionDigits: hundredths % 100 ? 2 : 0 });
const say = (text) => ($("#status").textContent = text);

/** Asks the site's server, until it answers. Every request here is safe to repeat. */
async function api(path, body) {
  const post = { method: "POST", headers: { "Content-Type": "application/json" } };
  for (;;) {
    const request = fetch(`/api/${path}`, body && { ...post, body: JSON.stringify(body) });
    const response = await request.catch(() => null);
    if (response?.ok) return response.json();
    if (response?.status < 500) return { error: await response.text() };
    await pause();
  }
}

const pause = () => new Promise((resolve) => setTimeout(resolve, 1000));

// What the frame says is for show. Only the operator's API moves or proves credits.
addEventListener("message", async ({ source, origin, data }) => {
  if (source !== frame.contentWindow || origin !== new URL(frame.src).origin) return;
  switch (data.type) {
    case "upcard:need_jwt": {
      const { jwt = null } = await api("jwt", {});
      return source.postMessage({ type: "upcard:jwt", jwt }, origin);
    }
    case "upcard:ready":
      return ($("fieldset").disabled = false);
    case "upcard:balance":
      return ($("#casino").value = credits(data.account + data.tables));
    case "upcard:round_ended":
      return say(`You staked ${credits(data.staked)}, and got back ${credits(data.returned)}.`);
    case "upcard:exit":
      return say("You have left the table. Move your credits out whenever you like.");
  }
});

$("#transfer").addEventListener("submit", async (event) => {
  event.preventDefault();
  // Not a number field, which reads 10,50 as 1050 in some languages.
  const typed = event.target.credits.value.replace(",", ".");
  const amount = Math.round(typed * 100) * event.submitter.value;
  const transfer = { id: crypto.randomUUID(), amount };
  $("fieldset").disabled = true;
  say("Moving your credits…");
  let answer;
  while ((answer = await api("transfer", transfer)).state === "pending") await pause();
  await showUser();
  $("fieldset").disabled = false;
  if (answer.error) say(answer.error);
  else if (answer.state === "done") say(`Moved ${credits(Math.abs(amount))} credits.`);
  else if (amount > 0) say("Your wallet doesn't hold that much.");
  else say("Your casino account doesn't hold that much. Credits at a table come back on Exit.");
});

$("#sign-in").addEventListener("submit", async (event) => {
  event.preventDefault();
  const { error } = await api("sign-in", Object.fromEntries(new FormData(event.target)));
  if (error) say(error);
  else location.reload();
});

$("#sign-out").addEventListener("click", async () => {
  await api("sign-out", {});
  location.reload();
});

/** Gives the casino's URL, if someone is signed in. */
async function showUser() {
  const { name, wallet, casino, error } = await api("me");
  $("#sign-in").hidden = !error;
  for (const part of document.querySelectorAll(".member")) part.hidden = Boolean(error);
  if (error) return null;
  $("#name").textContent = name;
  $("#wallet").value = credits(wallet);
  return casino;
}

const casino = await showUser();
if (casino) {
  const table = new URLSearchParams(location.search).get("table"); // From an invite link.
  frame.src = /^\w+$/.test(table ?? "") ? `${casino}table/${table}` : casino;
}
