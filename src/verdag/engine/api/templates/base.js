// The UI keeps its choice of light, dark or system in the browser's storage, which tells other frames of a change.
function followTheme() {
  const theme = localStorage.getItem("theme");
  document.documentElement.style.colorScheme = theme === "light" || theme === "dark" ? theme : "";
}
addEventListener("storage", followTheme);
followTheme();
document.documentElement.classList.toggle("framed", parent !== window);
