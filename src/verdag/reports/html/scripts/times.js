// Times, in the browser's zone.

const ZONE_NAME = new Intl.DateTimeFormat("en", { timeZoneName: "short" });

function writeTime(element, moment) {
  const local = new Date(moment - moment.getTimezoneOffset() * 60_000).toISOString();
  const zone = ZONE_NAME.formatToParts(moment).find((part) => part.type === "timeZoneName").value;
  const clock = local.slice(11, 19);
  element.textContent = "clock" in element.dataset ? clock : `${local.slice(0, 10)} ${clock} ${zone}`;
}

function writeTimes(root) {
  for (const element of root.querySelectorAll("time[datetime]")) writeTime(element, new Date(element.dateTime));
}
