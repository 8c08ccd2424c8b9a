// What every page does, and `ask`, which other scripts import.

export class Refused extends Error {
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

// The JSON that a view gives; with fields, it is posted. Any other error than Refused is the connection's.
export async function ask(url, fields, options = {}) {
  const token = document.querySelector("meta[name=csrf-token]")?.content ?? "";
  const body = fields instanceof FormData ? fields : new URLSearchParams(fields);
  const response = await fetch(url, {
    headers: { Accept: "application/json", "X-CSRFToken": token },
    ...(fields && { method: "POST", body }),
    ...options,
  });
  if (response.ok) return response.json();
  const found = await response.json().catch(() => ({}));
  throw new Refused(found.error ?? "The site did not answer. Try again in a moment.", response.status);
}

async function follow(box) {
  const job = await ask(box.dataset.job).catch(() => null);
  if (job?.is_over) return location.reload();
  if (job?.total) {
    box.querySelector("span").textContent = `${job.label}: ${job.done} of ${job.total}`;
    Object.assign(box.querySelector("progress"), { max: job.total, value: job.done });
  }
  setTimeout(follow, 600, box);
}

function addOwnTime(time) {
  const moment = new Date(time.dateTime), [, sign, hours, minutes] = time.dateTime.match(/([+-])(\d\d):(\d\d)$/);
  if (Number(sign + 1) * (60 * hours + Number(minutes)) === -moment.getTimezoneOffset()) return;
  const own = moment.toLocaleString("en-GB", { weekday: "short", hour: "2-digit", minute: "2-digit" });
  time.append(` (${own} your time)`);
}

document.querySelectorAll("[data-job]").forEach(follow);
document.querySelectorAll("time[datetime]").forEach(addOwnTime);
