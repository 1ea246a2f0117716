// What the apps share. React and its router are the UI's own, which it offers as globals.
import { loginPage, whyTab } from "./addresses.js";

export const h = React.createElement;
export const { Link } = ReactRouterDOM;

// How long a false green is called out on the home page and in the list of DAGs.
export const RECENT_DAYS = 7;
const HOUR_MS = 3_600_000;

// To the hour, so that it is not a new request at each render.
export function recently() {
  return new Date((Math.floor(Date.now() / HOUR_MS) - 24 * RECENT_DAYS) * HOUR_MS).toISOString();
}

export function counted(count, noun) {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

// A sentence of the server's, which has its names in backticks.
export function Sentence({ text }) {
  return text.split("`").map((piece, place) => (place % 2 ? h("code", { key: place }, piece) : piece));
}

export function Time({ moment }) {
  // Swedish writes a time as the rest of the UI does: 2026-01-31 23:59:00.
  return h("time", { dateTime: moment }, new Date(moment).toLocaleString("sv", { timeZone: chosenZone() }));
}

// The one in the UI's user menu, or else the browser's.
function chosenZone() {
  try {
    const timeZone = JSON.parse(localStorage.getItem("timezone")) ?? undefined;
    return new Intl.DateTimeFormat("sv", { timeZone }).resolvedOptions().timeZone;
  } catch {
    return undefined;
  }
}

export function CauseLink({ run, prefix = "" }) {
  const { task_id, map_index } = run.cause;
  return h(Link, { to: whyTab(run) }, `${prefix}${task_id}${map_index < 0 ? "" : `[${map_index}]`}`);
}

export function Problem({ error, what }) {
  const why = error.loggedOut
    ? h("a", { href: loginPage() }, "Log in again.")
    : h(Sentence, { text: error.loggedOut === undefined ? "The server does not answer." : error.message });
  return h("p", { className: "verdag verdag-problem", role: "alert" }, `${what} `, why);
}
