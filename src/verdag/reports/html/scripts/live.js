// A served page follows its run. It asks for the run's fingerprint, and for the page only when that has changed.

const POLL_MS = 1500;
const LONGEST_PAUSE_MS = 30_000;
const TRUSTED_MS = 8000; // after this long without an answer, the page says that it may be out of date
const PATIENCE_MS = 60_000;
const STALE_BY_STATUS = { 401: "logged-out", 403: "logged-out", 404: "deleted" };

class Refused extends Error {
  constructor(response) {
    super(`The server answered ${response.status}.`);
    this.staleness = response.type === "opaqueredirect" ? "logged-out" : STALE_BY_STATUS[response.status];
  }
}

async function fetchText(url) {
  const response = await fetch(url, { redirect: "manual", signal: AbortSignal.timeout(PATIENCE_MS) });
  if (!response.ok) throw new Refused(response);
  return response.text();
}

class Follower {
  constructor(main, afterChange) {
    Object.assign(this, { main, afterChange });
    this.confirm();
    document.querySelector(".notices a").search = new URLSearchParams({ next: location.pathname + location.search });
  }

  async run() {
    for (let took = 0; ; ) {
      // A page that is slow to make is asked for less often.
      await new Promise((resolve) => setTimeout(resolve, Math.max(POLL_MS, Math.min(3 * took, LONGEST_PAUSE_MS))));
      while (document.hidden) {
        await new Promise((resolve) => document.addEventListener("visibilitychange", resolve, { once: true }));
      }
      const began = Date.now();
      await this.check();
      took = Date.now() - began;
    }
  }

  async check() {
    try {
      const { fingerprint, fingerprintUrl } = this.main.dataset;
      if ((await fetchText(fingerprintUrl)) !== fingerprint) this.replace(await fetchText(location.href));
      this.confirm();
    } catch (error) {
      this.sayStale(error.staleness ?? "away");
    }
  }

  confirm() {
    this.confirmedAt = Date.now();
    this.sayStale(null);
    clearTimeout(this.doubt);
    this.doubt = setTimeout(() => this.sayStale(document.body.dataset.stale ?? "slow"), TRUSTED_MS);
  }

  replace(html) {
    const fresh = new DOMParser().parseFromString(html, "text/html");
    // After an upgrade of the server, the new page needs its own script.
    if (fresh.scripts[0].text !== document.scripts[0].text) return location.reload();
    writeTimes(fresh);
    morph(this.main, fresh.querySelector("main"));
    this.afterChange();
  }

  sayStale(why) {
    if (why) document.body.dataset.stale = why;
    else delete document.body.dataset.stale;
    for (const notice of document.querySelectorAll(".notices p")) notice.hidden = notice.dataset.for !== why;
    if (why) for (const time of document.querySelectorAll(".notices time")) writeTime(time, new Date(this.confirmedAt));
  }
}
