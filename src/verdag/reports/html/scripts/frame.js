// The page as a tab of Airflow's UI. Elsewhere it follows the system's theme, and its links are plain links.

// Null unless the page is framed by one of its own origin.
const ui = window.frameElement && window.parent;

function followTheme() {
  const asked = new URLSearchParams(location.search).get("theme");
  const page = document.documentElement;
  if (asked) page.dataset.theme = asked;
  if (asked || !ui) return;
  const outer = ui.document.documentElement;
  const follow = () => (page.dataset.theme = outer.classList.contains("dark") ? "dark" : "light");
  new MutationObserver(follow).observe(outer, { attributeFilter: ["class"] });
  follow();
}

// A tab's sandbox has no links to the window around it, so the UI's router is told to go there.
function openLinksInUi() {
  document.addEventListener("click", (event) => {
    const link = event.target.closest("a[data-ui]");
    if (!ui || !link || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    ui.history.pushState({ idx: (ui.history.state?.idx ?? 0) + 1 }, "", link.href);
    ui.dispatchEvent(new ui.PopStateEvent("popstate", { state: ui.history.state }));
  });
}
