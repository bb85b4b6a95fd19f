// Times are typed and listed in the reader's own zone. With no script they are in UTC, and the page says so.
"use strict";

const ZONE = Intl.DateTimeFormat().resolvedOptions().timeZone;

for (const field of all("[data-in-utc]")) {
  if (field.defaultValue) {
    const moment = new Date(`${field.defaultValue}Z`);
    field.defaultValue = new Date(moment - moment.getTimezoneOffset() * 60000).toISOString().slice(0, 16);
  }
  field.form.elements.zone.value = ZONE;
  field.closest("label").querySelector("[data-zone]").textContent = ZONE;
}

if (one("[data-wants-zone]") && ZONE !== "UTC") location.replace(`calendar?${new URLSearchParams({ zone: ZONE })}`);
